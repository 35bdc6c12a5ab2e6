#pragma once

#include <optional>
#include <vector>

// Several generations of node are classes. A fault is what has no like.
namespace collbench {

// A node's or a rank's figures, such as its two rates. Higher is better.
using Figures = std::vector<double>;

struct Tolerance {
  // Figures within this ratio are alike.
  double alike = 1;
  // One is worse than another if it is lower by this ratio.
  double worse = 1;
};

// For each that is in no class and is worse than one: the medians of the nearest such class.
// A class has two members, or 1 in 32 of all if that is more.
std::vector<std::optional<Figures>> find_outliers(const std::vector<Figures>& all,
                                                  Tolerance tolerance);

bool is_worse(const Figures& own, const Figures& other, Tolerance tolerance);

}  // namespace collbench
