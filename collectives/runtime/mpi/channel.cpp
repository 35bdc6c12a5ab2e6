#include "collectives/runtime/mpi/channel.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/placement.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_channels = 8;
constexpr int no_tags = -1;

// Unique in the job.
std::int64_t draw_id() {
  static std::atomic<std::uint32_t> drawn = 0;
  Rank in_world = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &in_world);
  return (std::int64_t{in_world} << 32) + ++drawn;
}

int count_tag_ranges() {
  const int* upper_bound = nullptr;
  int found = 0;
  check_mpi(PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &upper_bound, &found));
  return found != 0 ? static_cast<int>((*upper_bound + 1LL) / tags_per_communicator) : 1;
}

// A message bears its receiver's tags, so each rank hands out its own and threads need no protocol.
// A range is free again at once: its holder has received all that was sent to it.
class Channel {
 public:
  explicit Channel(Communicator ranks)
      : ranks_{std::move(ranks)},
        id_{ranks_.broadcast(draw_id())},
        node_{find_placement(ranks_).node_of[ranks_.rank()]} {}

  const Communicator& ranks() const { return ranks_; }
  std::int64_t id() const { return id_; }

  Mailbox open_mailbox() {
    const std::lock_guard lock{mutex_};
    if (free_tags_.empty()) {
      const bool is_full = ranges_used_ == ranges_;
      return {ranks_.rank(), is_full ? no_tags : ranges_used_++ * tags_per_communicator, node_};
    }
    const int first_tag = free_tags_.back();
    free_tags_.pop_back();
    return {ranks_.rank(), first_tag, node_};
  }

  void close_mailbox(const Mailbox& mailbox) {
    const std::lock_guard lock{mutex_};
    if (mailbox.first_tag != no_tags) {
      free_tags_.push_back(mailbox.first_tag);
    }
  }

 private:
  Communicator ranks_;
  std::int64_t id_;
  int node_;
  int ranges_ = count_tag_ranges();
  std::mutex mutex_;
  int ranges_used_ = 0;
  std::vector<int> free_tags_;
};

// A channel lasts while a communicator has a mailbox on it.
class Channels {
 public:
  static std::vector<std::shared_ptr<Channel>> alive() {
    const std::lock_guard lock{mutex};
    std::erase_if(known, [](const auto& channel) { return channel.expired(); });
    std::vector<std::shared_ptr<Channel>> channels;
    for (const auto& weak : known) {
      if (auto channel = weak.lock()) {
        channels.push_back(std::move(channel));
      }
    }
    return channels;
  }

  static std::shared_ptr<Channel> add(Communicator ranks) {
    auto channel = std::make_shared<Channel>(std::move(ranks));
    const std::lock_guard lock{mutex};
    known.push_back(channel);
    return channel;
  }

 private:
  static inline std::mutex mutex;
  static inline std::vector<std::weak_ptr<Channel>> known;
};

bool reaches_all(const Channel& channel, const Communicator& ranks) {
  int world_size = 0;
  check_mpi(PMPI_Comm_size(MPI_COMM_WORLD, &world_size));
  return channel.ranks().size() == world_size ||
         std::ranges::count(translate_ranks(ranks.handle(), channel.ranks().handle()),
                            MPI_UNDEFINED) == 0;
}

// Of those that reach all the ranks, the one that the others are likeliest to pick too.
std::shared_ptr<Channel> widest_channel(const Communicator& ranks) {
  std::vector<std::shared_ptr<Channel>> channels = Channels::alive();
  std::ranges::sort(channels, {}, [](const auto& channel) {
    return std::pair{-channel->ranks().size(), channel->id()};
  });
  const auto found = std::ranges::find_if(
      channels, [&](const auto& channel) { return reaches_all(*channel, ranks); });
  return found == channels.end() ? nullptr : *found;
}

// Null unless all ranks bring the same channel and have tags left on it.
std::shared_ptr<MessageContext> meet_on(const std::shared_ptr<Channel>& channel,
                                        const Communicator& ranks) {
  struct Offer {
    std::int64_t channel = 0;
    Mailbox mailbox{.first_tag = no_tags};
  };
  Offer mine;
  std::shared_ptr<const void> reservation;
  if (channel) {
    mine = {channel->id(), channel->open_mailbox()};
    reservation = {channel.get(),
                   [channel, mine](const void*) { channel->close_mailbox(mine.mailbox); }};
  }
  std::vector<Mailbox> mailboxes;
  for (const Offer& offer : ranks.allgather(mine)) {
    if (offer.channel != mine.channel || offer.mailbox.first_tag == no_tags) {
      return nullptr;
    }
    mailboxes.push_back(offer.mailbox);
  }
  return std::make_shared<MessageContext>(channel->ranks().handle(), std::move(reservation),
                                          std::move(mailboxes));
}

}  // namespace

void connect(Communicator& ranks) {
  if (ranks.messages()) {
    return;
  }
  auto messages = meet_on(widest_channel(ranks), ranks);
  if (!messages) {
    if (ranks.any(Channels::alive().size() >= max_channels)) {
      throw Unsupported("a rank holds too many private communicators");
    }
    messages = meet_on(Channels::add(ranks.private_copy()), ranks);
  }
  ranks.send_through(std::move(messages));
}

}  // namespace collbench
