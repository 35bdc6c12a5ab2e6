#pragma once

#include <algorithm>
#include <vector>

#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// A CPU for each rank, which takes its work in the order in which it comes up.
class Cpus {
 public:
  explicit Cpus(int ranks)
      : free_(ranks), outside_mpi_until_(ranks), copies_done_(ranks), use_(ranks) {}

  // Each returns when the work is done.
  Time work(Rank rank, Time span, Time now) {
    use_[rank].overhead += span;
    return occupy(rank, span, now);
  }
  // The rank stays outside MPI for at least `rest` after it.
  Time compute(Rank rank, Time span, Time now, Time rest = {}) {
    use_[rank].compute += span;
    const Time done = occupy(rank, span, now);
    outside_mpi_until_[rank] = done + rest;
    return done;
  }
  // Work that is done bit by bit from `since` on, in the pauses of the rank's time inside MPI.
  Time copy_meanwhile(Rank rank, Time span, Time since) {
    use_[rank].overhead += span;
    return copies_done_[rank] = std::max(copies_done_[rank], next_inside_mpi(rank, since)) + span;
  }

  void count_wait_for_core(Rank rank, Time span) { use_[rank].wait_for_core += span; }

  Time free_from(Rank rank, Time now) const { return std::max(free_[rank], now); }
  Time next_inside_mpi(Rank rank, Time now) const {
    return std::max(outside_mpi_until_[rank], now);
  }
  const std::vector<CpuUse>& use() const { return use_; }

 private:
  Time occupy(Rank rank, Time span, Time now) { return free_[rank] = free_from(rank, now) + span; }

  std::vector<Time> free_;
  std::vector<Time> outside_mpi_until_;
  std::vector<Time> copies_done_;
  std::vector<CpuUse> use_;
};

}  // namespace collbench
