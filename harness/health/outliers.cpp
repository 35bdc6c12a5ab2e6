#include "harness/health/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "harness/timing/statistics.hpp"

namespace collbench {
namespace {

constexpr std::size_t members_for_each_class_member = 32;

// The largest ratio between two figures of a kind, either way.
double ratio_between(const Figures& one, const Figures& other) {
  double ratio = 1;
  for (std::size_t kind = 0; kind < one.size(); ++kind) {
    ratio = std::max({ratio, one[kind] / other[kind], other[kind] / one[kind]});
  }
  return ratio;
}

// The medians of those that are like it, if they are enough for a class.
std::optional<Figures> class_of(const Figures& own, const std::vector<Figures>& all,
                                Tolerance tolerance) {
  std::vector<std::vector<double>> by_kind(own.size());
  for (const Figures& other : all) {
    for (std::size_t kind = 0; kind < own.size(); ++kind) {
      if (ratio_between(own, other) <= tolerance.alike) {
        by_kind[kind].push_back(other[kind]);
      }
    }
  }
  if (by_kind[0].size() < std::max<std::size_t>(2, all.size() / members_for_each_class_member)) {
    return std::nullopt;
  }
  Figures medians;
  for (const std::vector<double>& figures : by_kind) {
    medians.push_back(median(figures));
  }
  return medians;
}

}  // namespace

bool is_worse(const Figures& own, const Figures& other, Tolerance tolerance) {
  return !std::ranges::equal(
      own, other, [&](double mine, double theirs) { return mine * tolerance.worse >= theirs; });
}

std::vector<std::optional<Figures>> find_outliers(const std::vector<Figures>& all,
                                                  Tolerance tolerance) {
  std::vector<std::optional<Figures>> classes;
  classes.reserve(all.size());
  for (const Figures& own : all) {
    classes.push_back(class_of(own, all, tolerance));
  }
  std::vector<std::optional<Figures>> expected(all.size());
  for (std::size_t member = 0; member < all.size(); ++member) {
    const Figures& own = all[member];
    std::optional<Figures>& nearest = expected[member];
    for (const std::optional<Figures>& other : classes) {
      // A class that it is better than in anything is not the one that it fell from.
      if (!classes[member] && other && !is_worse(*other, own, {.worse = tolerance.alike}) &&
          (!nearest || ratio_between(own, *other) < ratio_between(own, *nearest))) {
        nearest = other;
      }
    }
    if (nearest && !is_worse(own, *nearest, tolerance)) {
      nearest.reset();
    }
  }
  return expected;
}

}  // namespace collbench
