#pragma once

#include <chrono>

#include "benchmarks/tune/tuned_cell.hpp"
#include "harness/timing/cell_sampler.hpp"

namespace collbench {

// Takes the measurements of a tuning, and keeps track of the time that they have left.
// All ranks get the same answers from it; what measures is collective.
class TuningSession {
 public:
  // The user's time, also in a simulation.
  using Clock = std::chrono::steady_clock;

  TuningSession(const Communicator& ranks, const Tuning& tuning, const Reduction& reduction,
                std::uint64_t seed, Clock::time_point deadline);

  // A fixed number of calls without a warm-up, or else whole rounds until they are stable or have
  // taken `time_cap` for each variant. Variants that fail or refuse are left out of the results.
  Results measure(const Problem& problem, const std::vector<std::string>& names,
                  std::optional<int> calls, Time time_cap = {}, int calls_back_to_back = 1);

  // Collective.
  Time time_left() const { return ranks_.broadcast(Time{deadline_ - Clock::now()}); }
  // Of so many calls that each take this long, with the waiting and checking around them.
  Time cost_of(int calls, Time each) const;

  // Wrong results and failures, for people.
  const std::vector<std::string>& faults() const { return faults_; }

 private:
  const Communicator& ranks_;
  const Tuning& tuning_;
  const Reduction& reduction_;
  std::uint64_t seed_;
  Clock::time_point deadline_;
  SyncedClock clock_;
  Sampler sampler_;
  // Per call, in the latest measurement of fixed length.
  Time overhead_ = std::chrono::milliseconds{1};
  std::vector<std::string> faults_;
};

}  // namespace collbench
