#include "collectives/runtime/communicator.hpp"

#include <climits>

#include "collectives/runtime/clock.hpp"
#include "collectives/schedule/output_error.hpp"

namespace collbench {
namespace {

std::string describe_error(int code) {
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  PMPI_Error_string(code, text, &length);
  return text;
}

}  // namespace

MpiError::MpiError(int code) : std::runtime_error{describe_error(code)}, code_{code} {}

int to_count(std::int64_t count) {
  if (count > INT_MAX) {
    throw Unsupported("a count or displacement is too large for MPI's int");
  }
  return static_cast<int>(count);
}

Communicator::Communicator(MPI_Comm owned) : handle_{owned} {
  PMPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  PMPI_Comm_rank(handle_, &rank_);
  PMPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL && handle_ != MPI_COMM_WORLD) {
    PMPI_Comm_free(&handle_);
  }
}

Communicator Communicator::duplicate(MPI_Comm original, MPI_Info hints) {
  // SMPI spends O(P^2) messages on each new communicator, and a simulation holds no application
  // whose messages ours could meet.
  if (time_is_simulated() && original == MPI_COMM_WORLD) {
    return Communicator{original};
  }
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(hints == MPI_INFO_NULL ? PMPI_Comm_dup(original, &copy)
                                   : PMPI_Comm_dup_with_info(original, hints, &copy));
  return Communicator{copy};
}

Communicator Communicator::on_this_node() const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(PMPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part));
  return Communicator{part};
}

Communicator Communicator::split(int group) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(PMPI_Comm_split(handle_, group, rank_, &part));
  return Communicator{part};
}

std::int64_t Communicator::max(std::int64_t value) const {
  std::int64_t largest = 0;
  check_mpi(PMPI_Allreduce(&value, &largest, 1, MPI_INT64_T, MPI_MAX, handle_));
  return largest;
}

std::string Communicator::first_text(std::string text) const {
  const auto speaker = static_cast<Rank>(-max(text.empty() ? -size_ : -rank_));
  return speaker == size_ ? "" : broadcast_list(std::move(text), speaker);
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

void make_progress(MPI_Comm any) {
  // A probe that finds a message returns without progress, so ask for a tag that nobody sends.
  constexpr int unused_tag = 32767;
  int found = 0;
  PMPI_Iprobe(0, unused_tag, any, &found, MPI_STATUS_IGNORE);
}

}  // namespace collbench
