#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <set>
#include <string>

#include "collectives/engine/pass_reason.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// What became of one rank's calls.
struct CallCounts {
  struct Line {
    std::int64_t handled = 0;
    std::array<std::int64_t, pass_reason_texts.size()> passed_on_for{};
    std::int64_t plans = 0;
    // Without parameters, which keeps the set small.
    std::set<std::string> families;

    std::int64_t passed_on() const;
  };

  ByCollective<Line> lines;
  std::int64_t adaptations = 0;

  void add(const CallCounts& other);
};

// The preload passes all of these on. They are counted for the process, by any thread.
void count_nonblocking_call(Collective collective);

// Set once a report is wanted. The ways in test it, so that no other call reads the clock.
[[gnu::visibility("hidden")]] extern std::atomic<bool> calls_are_timed;
// For the process, by any thread.
void add_call_time(Collective collective, bool was_passed_on, Time time);

// Collective. Rank 0 writes the sums over all ranks to standard error. A collective that `tune`
// does not take unasked has a line only if it was called.
void print_report(const CallCounts& counts, const Communicator& ranks);

}  // namespace collbench
