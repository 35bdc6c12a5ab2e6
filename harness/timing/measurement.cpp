#include "harness/timing/measurement.hpp"

#include <algorithm>

namespace collbench {
namespace {

std::vector<double> microseconds(const std::vector<Sample>& samples, Time Sample::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) {
    values.push_back(to_us(sample.*field));
  }
  return values;
}

// The headline is the median of all samples, which the rounds' interval can just miss.
std::optional<Interval> reaching(std::optional<Interval> interval, double headline) {
  if (interval) {
    interval = {std::min(interval->low, headline), std::max(interval->high, headline)};
  }
  return interval;
}

// A simulated call that does nothing takes no time at all.
double ratio_of(double other_us, double one_us) {
  constexpr double nanosecond = 0.001;
  return std::max(other_us, nanosecond) / std::max(one_us, nanosecond);
}

}  // namespace

std::string name_of(Status status) {
  constexpr const char* in_enum_order[] = {"ok", "wrong", "skipped", "failed"};
  return in_enum_order[static_cast<int>(status)];
}

std::vector<double> Measurement::all_us(Time Sample::*field) const {
  std::vector<double> values;
  for (const std::vector<Sample>& round : rounds) {
    std::ranges::copy(microseconds(round, field), std::back_inserter(values));
  }
  return values;
}

std::vector<double> Measurement::round_medians_us() const {
  std::vector<double> medians;
  medians.reserve(rounds.size());
  for (const std::vector<Sample>& round : rounds) {
    medians.push_back(median(microseconds(round, &Sample::time)));
  }
  return medians;
}

std::optional<Interval> Measurement::interval_us() const {
  return rounds.empty() ? std::nullopt : reaching(median_interval(round_medians_us()), median_us());
}

Speedup speedup_of(const Measurement& one, const Measurement& other) {
  std::vector<double> ratios = other.round_medians_us();
  std::ranges::transform(ratios, one.round_medians_us(), ratios.begin(), ratio_of);
  const double ratio = ratio_of(other.median_us(), one.median_us());
  return {ratio, reaching(median_interval(ratios), ratio)};
}

}  // namespace collbench
