#pragma once

#include <vector>

namespace collbench {

// Every mix of ranks from two or more classes: so many of each, up to the given counts.
//
// Mixes are arranged in lines. Along a line, ranks of the last class replace ranks of the last
// but one, and nothing else changes. Lines are numbered so that joining two mixes adds their
// lines' numbers, as it adds their counts of the last class.
class Mixes {
 public:
  struct Mix {
    int line = 0;
    int of_last_class = 0;
  };
  struct Line {
    // The ranks in each mix.
    int members;
    int min_of_last_class;
    int length;
  };

  explicit Mixes(std::vector<int> counts);

  int lines() const { return static_cast<int>(lines_.size()); }
  const Line& operator[](int line) const { return lines_[line]; }
  Mix all_ranks() const { return {lines() - 1, counts_.back()}; }
  // A single rank of that class.
  Mix one_of(int kind) const;
  // Where a mix stands on its line; -1 if there is no such mix.
  int place_of(Mix mix) const;
  // The lines, ascending, of all parts of `line`'s mixes that leave out a rank of class `kind`.
  std::vector<int> parts_of(int line, int kind) const;

 private:
  int axis_of(int kind) const;

  std::vector<int> counts_;
  // A line's number has a digit for each class, but one for the last two together.
  std::vector<int> radices_;
  std::vector<int> strides_;
  std::vector<Line> lines_;
};

}  // namespace collbench
