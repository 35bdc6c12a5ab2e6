#pragma once

#include <optional>
#include <span>

#include "harness/timing/sampler.hpp"

// How much of a non-blocking call's time an application can spend computing.
namespace collbench {

struct OverlapSettings {
  // Otherwise the computation spins, which would take the core from ranks that share it.
  bool sleeps = false;
  // Between test calls. None: a tenth of the computation, but at most a millisecond.
  std::optional<Time> test_interval;
};

struct Computation {
  Time length{};
  Time test_interval = Time::max();
  bool sleeps = false;
};

// Starts a call, computes, and waits for the call.
class OverlappedCall final : public Runnable {
 public:
  explicit OverlappedCall(Runnable& call, Computation computation = {})
      : call_{call}, computation_{computation} {}

  void run(const Call& call) override;
  // In the last run, as it happened, and without the test calls.
  Time computed() const { return computed_; }

 private:
  Runnable& call_;
  Computation computation_;
  Time computed_{};
};

// As long as these samples of the call alone. That is the time of the last rank, or after a
// barrier each rank's own, as in OSU.
Computation computation_for(std::span<const Sample> pure, Start start,
                            const OverlapSettings& settings, bool tests);

// OSU's max(0, 100 - 100 (overall - compute) / pure). Collective: each rank gives its pure time
// and, for some calls, its overall time less its computation. The ranks count as in the pure time:
// the worst one, or after a barrier their mean.
double overlap_pct(Time pure, std::span<const Time> exposed, const Sampler& sampler);

}  // namespace collbench
