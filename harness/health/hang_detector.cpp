#include "harness/health/hang_detector.hpp"

#include <algorithm>
#include <thread>

#include "collectives/runtime/mpi/clock.hpp"
#include "harness/supervision/abort_handler.hpp"

namespace collbench {
namespace {

// From the backup rank to rank 0. The questions have tag 0.
constexpr int taken_over_tag = 1;

bool may_call_mpi() {
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

}  // namespace

HangDetector::HangDetector(Placement placement, Time limit, Handler on_overrun)
    : placement_{std::move(placement)}, on_overrun_{std::move(on_overrun)} {
  if (time_is_simulated()) {
    return;
  }
  const Rank backup_rank = placement_.nodes() > 1 ? placement_.leaders[1] : ranks_.size() - 1;
  for (const Rank caller : {0, backup_rank}) {
    if (caller != ranks_.rank()) {
      check_mpi(
          PMPI_Irecv(nullptr, 0, MPI_BYTE, caller, 0, ranks_.handle(), &answers_.emplace_back()));
    }
  }
  if (ranks_.is_first() || ranks_.rank() == backup_rank) {
    watching_ =
        std::async(std::launch::async, &HangDetector::watch, this, done_.get_future(), limit);
  }
}

HangDetector::~HangDetector() {
  done_.set_value();
  if (watching_.valid()) {
    watching_.wait();
  }
  for (MPI_Request& answer : answers_) {
    PMPI_Cancel(&answer);
    PMPI_Wait(&answer, MPI_STATUS_IGNORE);
  }
}

// They take turns, since a caller answers too while its thread is inside MPI.
void HangDetector::watch(std::future<void> done, Time limit) const {
  const Time turn = Time{time_to_answer} * 7 / 4;
  const auto first_turn = std::chrono::steady_clock::now() + limit - duration;
  const auto ends_by_turn = [&](int number) {
    return done.wait_until(first_turn + number * turn) == std::future_status::ready;
  };
  if (ends_by_turn(ranks_.is_first() ? 0 : 1)) {
    return;
  }
  const std::vector<Rank> silent = find_silent();
  // Ranks that have finished meanwhile no longer answer.
  if (ends_by_turn(0)) {
    return;
  }
  if (!ranks_.is_first()) {
    if (std::ranges::find(silent, 0) == silent.end()) {
      return;
    }
    send_notice();
  } else if (silent.empty() && (ends_by_turn(2) || has_notice())) {
    return;
  }
  on_overrun_(silent);
  end_launch(Ending::hung, "");
}

void HangDetector::send_notice() const {
  MPI_Request notice = MPI_REQUEST_NULL;
  PMPI_Isend(nullptr, 0, MPI_BYTE, 0, taken_over_tag, ranks_.handle(), &notice);
  PMPI_Request_free(&notice);
}

bool HangDetector::has_notice() const {
  int found = 0;
  for (int poll = 0; may_call_mpi() && found == 0 && poll < 100; ++poll) {
    PMPI_Iprobe(MPI_ANY_SOURCE, taken_over_tag, ranks_.handle(), &found, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  return found != 0;
}

std::vector<Rank> HangDetector::find_silent() const {
  if (!may_call_mpi()) {
    return {};
  }
  std::vector<MPI_Request> calls(ranks_.size(), MPI_REQUEST_NULL);
  for (Rank rank = 0; rank < ranks_.size(); ++rank) {
    if (rank != ranks_.rank()) {
      PMPI_Issend(nullptr, 0, MPI_BYTE, rank, 0, ranks_.handle(), &calls[rank]);
    }
  }
  std::vector<Rank> silent;
  for (const Time end = now() + time_to_answer; now() < end;) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
    silent.clear();
    for (Rank rank = 0; rank < ranks_.size(); ++rank) {
      int has_answered = 0;
      PMPI_Test(&calls[rank], &has_answered, MPI_STATUS_IGNORE);
      if (has_answered == 0) {
        silent.push_back(rank);
      }
    }
    if (silent.empty()) {
      break;
    }
  }
  // If no other node answers, it is this one that is cut off.
  std::vector<Rank> own_node;
  std::vector<Rank> elsewhere;
  for (Rank rank = 0; rank < ranks_.size(); ++rank) {
    const bool is_here = placement_.node_of[rank] == placement_.node_of[ranks_.rank()];
    (is_here ? own_node : elsewhere).push_back(rank);
  }
  return placement_.nodes() > 2 && silent == elsewhere ? own_node : silent;
}

}  // namespace collbench
