#include "harness/timing/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace collbench {

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], position - static_cast<double>(below));
}

// The number of values under the true median is binomial, so leave out as many at each end as
// keeps each tail within 2.5%.
std::optional<Interval> median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  std::optional<Interval> interval;
  double log_term = -count * std::log(2.0);
  double tail = std::exp(log_term);
  for (std::size_t outside = 0; tail <= 0.025; ++outside) {
    interval = {values[outside], values[values.size() - 1 - outside]};
    const auto next = static_cast<double>(outside + 1);
    log_term += std::log((count - next + 1) / next);
    tail += std::exp(log_term);
  }
  return interval;
}

}  // namespace collbench
