#include "collectives/runtime/mpi/communicator.hpp"

#include <atomic>
#include <bit>
#include <climits>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/handles.hpp"

namespace collbench {
namespace {

std::string describe_error(int code) {
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  PMPI_Error_string(code, text, &length);
  return text;
}

// Each takes one of the context ids that the application could have had.
constexpr int max_handles_held = 16;
std::atomic<int> handles_held = 0;
std::atomic<bool> duplications_are_noted = false;
std::atomic<bool> saw_nonblocking_duplication = false;

class PrivateHandle {
 public:
  explicit PrivateHandle(MPI_Comm handle) : handle_{handle} { ++handles_held; }
  PrivateHandle(const PrivateHandle&) = delete;
  PrivateHandle& operator=(const PrivateHandle&) = delete;
  ~PrivateHandle() {
    --handles_held;
    if (handle_ != MPI_COMM_WORLD && !has_mpi_ended()) {
      PMPI_Comm_free(&handle_);
    }
  }

 private:
  MPI_Comm handle_;
};

// Without the preload we do not see MPI_Comm_idup. One on this communicator has begun on all its
// ranks, and ends after a few allreduces if each rank keeps MPI progressing.
void finish_unseen_duplications([[maybe_unused]] const Communicator& ranks) {
#ifdef OPEN_MPI
  constexpr unsigned rounds_per_level = 16;
  // Open MPI advances such requests on every eighth poll.
  constexpr int polls = 16;
  const unsigned rounds = rounds_per_level * std::bit_width<unsigned>(ranks.size() - 1);
  for (unsigned round = 0; round < rounds; ++round) {
    for (int poll = 0; poll < polls; ++poll) {
      make_progress(MPI_COMM_SELF);
    }
    ranks.barrier();
  }
#endif
}

}  // namespace

MpiError::MpiError(int code) : std::runtime_error{describe_error(code)}, code_{code} {}

int to_count(std::int64_t count) {
  if (count > INT_MAX) {
    throw Unsupported("a count or displacement is too large for MPI's int");
  }
  return static_cast<int>(count);
}

Communicator::Communicator(MPI_Comm handle, std::shared_ptr<const void> owner)
    : handle_{handle}, owner_{std::move(owner)} {
  check_mpi(PMPI_Comm_rank(handle_, &rank_));
  check_mpi(PMPI_Comm_size(handle_, &size_));
  if (owner_) {
    PMPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
    messages_ = std::make_shared<MessageContext>(handle_, owner_);
  }
}

Communicator Communicator::own(MPI_Comm made) {
  return {made, std::make_shared<PrivateHandle>(made)};
}

Communicator Communicator::duplicate(MPI_Comm original, MPI_Info hints) {
  // SMPI spends O(P^2) messages on each new communicator, and a simulation holds no application
  // whose messages ours could meet.
  if (time_is_simulated() && original == MPI_COMM_WORLD) {
    return own(original);
  }
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(hints == MPI_INFO_NULL ? PMPI_Comm_dup(original, &copy)
                                   : PMPI_Comm_dup_with_info(original, hints, &copy));
  return own(copy);
}

Communicator Communicator::private_copy(MPI_Info hints) const {
  if (!is_borrowed()) {
    return duplicate(handle_, hints);
  }
  if (any(saw_nonblocking_duplication || handles_held >= max_handles_held)) {
    throw Unsupported("no further private communicator can be made safely");
  }
  if (!duplications_are_noted) {
    finish_unseen_duplications(*this);
  }
  // A duplicate of the original would run the application's attribute callbacks.
  Communicator bare = split(0);
  return hints == MPI_INFO_NULL ? std::move(bare) : duplicate(bare.handle(), hints);
}

Communicator Communicator::on_this_node() const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(PMPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part));
  return own(part);
}

Communicator Communicator::split(int group) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(PMPI_Comm_split(handle_, group, rank_, &part));
  return own(part);
}

Communicator Communicator::with_neighbours(std::vector<Rank> sources,
                                           std::vector<Rank> destinations) const {
  if (time_is_simulated()) {
    throw Unsupported("SimGrid's MPI has no neighbourhood collectives");
  }
  const int in_degree = to_count(std::ssize(sources));
  const int out_degree = to_count(std::ssize(destinations));
  // Some libraries refuse a null list, even an empty one.
  sources.push_back(no_rank);
  destinations.push_back(no_rank);
  const std::vector<int> weights(std::max(sources.size(), destinations.size()), 1);
  MPI_Comm graph = MPI_COMM_NULL;
  check_mpi(PMPI_Dist_graph_create_adjacent(handle_, in_degree, sources.data(), weights.data(),
                                            out_degree, destinations.data(), weights.data(),
                                            MPI_INFO_NULL, /*reorder=*/0, &graph));
  return own(graph);
}

std::int64_t Communicator::max(std::int64_t value) const {
  std::int64_t largest = 0;
  check_mpi(PMPI_Allreduce(&value, &largest, 1, MPI_INT64_T, MPI_MAX, handle_));
  return largest;
}

std::string Communicator::first_text(std::string text) const {
  const auto first_with_text = static_cast<Rank>(-max(text.empty() ? -size_ : -rank_));
  return first_with_text == size_ ? "" : broadcast_list(std::move(text), first_with_text);
}

void Communicator::agree_on_input(const std::function<void()>& work) const {
  std::string complaint;
  bool is_of_output = false;
  try {
    work();
  } catch (const InputError& error) {
    complaint = error.what();
    is_of_output = dynamic_cast<const OutputError*>(&error) != nullptr;
  }
  complaint = first_text(complaint);
  if (!complaint.empty() && any(is_of_output)) {
    throw OutputError(complaint);
  }
  if (!complaint.empty()) {
    throw InputError(complaint);
  }
}

std::vector<Rank> translate_ranks(MPI_Comm from, MPI_Comm to) {
  const auto group_of = [](MPI_Comm whole) {
    MPI_Group group = MPI_GROUP_NULL;
    check_mpi(PMPI_Comm_group(whole, &group));
    return Owned<MPI_Group, PMPI_Group_free>{group};
  };
  int size = 0;
  check_mpi(PMPI_Comm_size(from, &size));
  std::vector<Rank> own(size);
  std::iota(own.begin(), own.end(), 0);
  std::vector<Rank> translated(size);
  check_mpi(PMPI_Group_translate_ranks(group_of(from).get(), size, own.data(), group_of(to).get(),
                                       translated.data()));
  return translated;
}

void promise_to_note_duplications() {
  duplications_are_noted = true;
}

void note_nonblocking_duplication() {
  saw_nonblocking_duplication = true;
}

void make_progress(MPI_Comm any) {
  // A probe that finds a message returns without progress, so ask for a tag that nobody sends.
  constexpr int unused_tag = tags_per_communicator - 1;
  int found = 0;
  PMPI_Iprobe(0, unused_tag, any, &found, MPI_STATUS_IGNORE);
}

}  // namespace collbench
