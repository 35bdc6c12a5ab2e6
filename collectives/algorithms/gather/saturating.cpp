#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/gather/long_message.hpp"
#include "collectives/model/bounds.hpp"

namespace collbench {
namespace {

constexpr Bytes smallest_piece = 4 * KiB;
// Under Open MPI's eager limit over TCP, past which each piece would wait for a handshake.
constexpr Bytes largest_piece = 32 * KiB;
// Bounds the root's steps, beyond one piece for each rank.
constexpr std::int64_t most_pieces = 8192;

// One rank's block, as pieces due at the root at even intervals.
struct Sender {
  Segments pieces;
  Time first_due{};
  Time interval{};
  // How long before it is due a piece has to be called for.
  Time lead{};

  Time due(std::int64_t piece) const { return first_due + piece * interval; }
  // Pieces whose call would come before the start leave without one.
  bool waits_for_call(std::int64_t piece) const { return due(piece) > lead; }
};

void send_block(Builder& builder, const Sender& sender) {
  const Rank root = builder.problem().root;
  StepId call = no_step;
  for (std::int64_t piece = 0; piece < sender.pieces.count(); ++piece) {
    if (sender.waits_for_call(piece)) {
      call = builder.receive_token(root, {call});
    }
    builder.send(root, sender.pieces.of(builder.input(), piece), {call});
  }
}

// The timetable only orders the calls. Each goes out when the last piece due before its time has
// arrived, so the root's link is the clock, and a wrong rate or a stall fills no queue.
void collect_blocks(Builder& builder, const std::vector<Sender>& senders) {
  struct Moment {
    Time time;
    bool is_call;
    Rank rank;
    std::int64_t piece;

    auto operator<=>(const Moment&) const = default;
  };
  const Problem& problem = builder.problem();
  std::vector<Moment> timetable;
  std::vector<std::vector<StepId>> receives(problem.ranks);
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const Sender& sender = senders[rank];
    for (std::int64_t piece = 0; rank != problem.root && piece < sender.pieces.count(); ++piece) {
      timetable.push_back({sender.due(piece) - sender.lead, true, rank, piece});
      timetable.push_back({sender.due(piece), false, rank, piece});
    }
  }
  std::ranges::sort(timetable);
  StepId last_arrival = no_step;
  for (const auto [time, is_call, rank, piece] : timetable) {
    const Sender& sender = senders[rank];
    if (!is_call) {
      last_arrival = sender.interval > Time::zero() ? receives[rank][piece] : last_arrival;
      continue;
    }
    const Range place = sender.pieces.of(problem.gathered_block(rank), piece);
    receives[rank].push_back(builder.receive(rank, place, {last_arrival}));
    if (sender.waits_for_call(piece)) {
      builder.send_token(rank, {last_arrival});
    }
  }
  builder.copy(builder.input(), problem.gathered_block(problem.root));
}

// The traffic over the root's link.
struct Inflow {
  std::vector<Rank> ranks;
  Bytes total = 0;
  // How long the senders would take one after the other.
  Time in_turn{};
};

Inflow inflow_of(const Problem& problem, const Platform& platform) {
  Inflow inflow;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const Bytes size = problem.gathered_block(rank).size;
    if (size > 0 && !platform.share_node(rank, problem.root)) {
      inflow.ranks.push_back(rank);
      inflow.total += size;
      inflow.in_turn += platform.path(rank, problem.root).rate.time_for(size);
    }
  }
  return inflow;
}

// The pieces under way at once should fit three quarters of the queue; the rest is slack.
Bytes choose_piece(const Inflow& inflow, Time span, Bytes queue, Bytes worth_a_call) {
  const Bytes fitting = Rate::of(queue * 3 / 4, inflow.in_turn).bytes_in(span);
  const auto piece =
      std::bit_floor<std::uint64_t>(std::clamp(fitting, smallest_piece, largest_piece));
  const auto needed =
      std::bit_ceil<std::uint64_t>(std::max(worth_a_call, inflow.total / most_pieces));
  return static_cast<Bytes>(std::max(piece, needed));
}

}  // namespace

Plan saturating_gather(const Request& request) {
  const Problem& problem = request.problem;
  const Platform& platform = request.platform;
  const RankSpeed& root = platform[problem.root];
  const Bytes queue = *request.parameters.queue;
  const Inflow inflow = inflow_of(problem, platform);
  // A smaller piece would keep the root's CPU longer than its link.
  const Bytes worth_a_call = root.link.bytes_in(root.send_overhead + root.receive_overhead);

  std::vector<Sender> senders;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    senders.push_back({.pieces = {problem.gathered_block(rank).size, 0}, .lead = Time{1}});
  }
  std::string detail = "all at once";
  if (inflow.total > std::max(queue, worth_a_call * std::ssize(inflow.ranks))) {
    const Time span = lower_bound(problem, platform);
    const Bytes asked = *request.parameters.segment;
    const Bytes piece = asked > 0 ? asked : choose_piece(inflow, span, queue, worth_a_call);
    std::int64_t turn = 0;
    for (const Rank rank : inflow.ranks) {
      const Segments pieces{problem.gathered_block(rank).size, piece};
      const Time interval = divide_up(span.count(), pieces.count()) * Time{1};
      senders[rank] = {.pieces = pieces,
                       .first_due = interval * ++turn / std::ssize(inflow.ranks),
                       .interval = interval,
                       .lead = platform.message_time(problem.root, rank, 0) +
                               platform.message_time(rank, problem.root, pieces.size()) +
                               root.link.time_for(queue / 4)};
    }
    detail = fmt::format("segment={}", format_bytes(piece));
  }
  const auto build = [senders = std::move(senders)](Builder& builder) {
    if (builder.rank() == builder.problem().root) {
      collect_blocks(builder, senders);
    } else {
      send_block(builder, senders[builder.rank()]);
    }
  };
  return {build, detail};
}

}  // namespace collbench
