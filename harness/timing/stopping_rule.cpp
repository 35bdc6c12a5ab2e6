#include "harness/timing/stopping_rule.hpp"

#include <algorithm>

namespace collbench {
namespace {

// The fewest round medians that give a 95% interval.
constexpr int min_rounds = 6;
// Noise that this many rounds do not average out is drift, which more would not either.
constexpr int max_rounds = 24;
// Short against the drift of a machine's speed, and long against the cost of changing variants.
constexpr Time turn_length = std::chrono::microseconds{500};
constexpr std::int64_t max_samples_in_turn = 25;
// Half the interval, over the median.
constexpr double wanted_precision = 0.02;

int rounds_for(int samples, int cycle) {
  return std::min(samples, std::max(cycle, max_rounds / cycle * cycle));
}

bool is_settled(const Measurement& measurement) {
  if (!measurement.is_ok()) {
    return true;
  }
  const std::optional<Interval> interval = measurement.interval_us();
  return interval &&
         interval->high - interval->low <= 2 * wanted_precision * measurement.median_us();
}

}  // namespace

int StoppingRule::samples_in_round(int round, Time cost) const {
  if (samples) {
    const int rounds = rounds_for(*samples, cycle);
    return *samples / rounds + (round < *samples % rounds ? 1 : 0);
  }
  return static_cast<int>(
      std::clamp<std::int64_t>(turn_length / std::max(cost, Time{1}), 1, max_samples_in_turn));
}

double StoppingRule::progress(int rounds, Time elapsed,
                              const std::vector<Measurement>& measurements) const {
  const auto running = std::ranges::count_if(measurements, &Measurement::is_ok);
  const double done = rounds;
  if (running == 0) {
    return 1;
  }
  if (samples) {
    return done / rounds_for(*samples, cycle);
  }
  const double spent = std::max(done / max_rounds, to_us(elapsed) / to_us(time_cap * running));
  const auto next_stop = static_cast<double>(divide_up(std::max(rounds, min_rounds), cycle));
  const double allowed = done / (next_stop * cycle);
  return std::ranges::all_of(measurements, is_settled) ? allowed : std::min(spent, allowed);
}

}  // namespace collbench
