#include "harness/timing/overlap.hpp"

#include <algorithm>

#include "collectives/runtime/mpi/clock.hpp"
#include "harness/timing/statistics.hpp"

namespace collbench {
namespace {

constexpr int fewest_default_tests = 10;
constexpr Time longest_default_interval = std::chrono::milliseconds{1};

template <class Values, class Field>
Time median_time(const Values& values, Field field) {
  std::vector<double> times_us(values.size());
  std::ranges::transform(values, times_us.begin(), to_us, field);
  return from_us(median(times_us));
}

}  // namespace

void OverlappedCall::run(const Call& call) {
  call_.start(call);
  bool is_done = false;
  for (computed_ = {}; computed_ < computation_.length;) {
    const Time left = computation_.length - computed_;
    const Time slice = is_done ? left : std::min(left, computation_.test_interval);
    const Time begun = now();
    if (computation_.sleeps) {
      sleep_for(slice);
    } else {
      spin_until(begun + slice);
    }
    // A simulation's clock may be too coarse to show it.
    computed_ += std::max(slice, now() - begun);
    // The first test is made even if a sleep has overshot the whole computation.
    const bool is_first_pause = left == computation_.length && slice < left;
    is_done = is_done || ((is_first_pause || computed_ < computation_.length) && call_.test());
  }
  call_.wait();
}

Computation computation_for(std::span<const Sample> pure, Start start,
                            const OverlapSettings& settings, bool tests) {
  const Time length = median_time(pure, start == Start::clock ? &Sample::time : &Sample::own);
  const Time default_interval = std::min(length / fewest_default_tests, longest_default_interval);
  const Time interval = std::min(settings.test_interval.value_or(default_interval), length / 2);
  return {length, tests ? std::max(interval, Time{1}) : Time::max(), settings.sleeps};
}

double overlap_pct(Time pure, std::span<const Time> exposed, const Sampler& sampler) {
  struct Times {
    Time pure;
    Time exposed;
  };
  Times all{};
  for (const Times& one :
       sampler.ranks().allgather(Times{pure, median_time(exposed, std::identity{})})) {
    all = sampler.start() == Start::clock ? Times{pure, std::max(all.exposed, one.exposed)}
                                          : Times{all.pure + one.pure, all.exposed + one.exposed};
  }
  return std::clamp(100 - 100 * to_us(all.exposed) / to_us(std::max(all.pure, Time{1})), 0., 100.);
}

}  // namespace collbench
