#pragma once

#include <optional>
#include <vector>

namespace collbench {

struct Interval {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

// Interpolates between the two nearest values. There must be at least one.
double quantile(std::vector<double> values, double share);
inline double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

// A 95% interval for the median of independent values, whatever their distribution.
// It takes at least 6 of them.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace collbench
