#include "collectives/algorithms/trees/mixes.hpp"

#include <algorithm>

namespace collbench {

Mixes::Mixes(std::vector<int> counts) : counts_{std::move(counts)} {
  const int last = counts_.back();
  const int last_but_one = counts_.end()[-2];
  for (auto count = counts_.begin(); count != counts_.end() - 1; ++count) {
    radices_.push_back(*count + 1);
  }
  radices_.back() += last;
  int lines = 1;
  for (const int radix : radices_) {
    strides_.push_back(lines);
    lines *= radix;
  }
  for (int line = 0; line < lines; ++line) {
    int members = 0;
    for (std::size_t axis = 0; axis < radices_.size(); ++axis) {
      members += line / strides_[axis] % radices_[axis];
    }
    const int of_last_two = line / strides_.back();
    const int least = std::max(0, of_last_two - last_but_one);
    lines_.push_back({members, least, std::min(of_last_two, last) - least + 1});
  }
}

int Mixes::axis_of(int kind) const {
  return std::min(kind, static_cast<int>(radices_.size()) - 1);
}

Mixes::Mix Mixes::one_of(int kind) const {
  return {strides_[axis_of(kind)], kind + 1 == std::ssize(counts_) ? 1 : 0};
}

int Mixes::place_of(Mix mix) const {
  const int place = mix.of_last_class - lines_[mix.line].min_of_last_class;
  return place >= 0 && place < lines_[mix.line].length ? place : -1;
}

std::vector<int> Mixes::parts_of(int line, int kind) const {
  std::vector<int> parts{0};
  for (int axis = 0; axis < std::ssize(radices_); ++axis) {
    const int most = line / strides_[axis] % radices_[axis] - (axis == axis_of(kind) ? 1 : 0);
    if (most < 0 || counts_[kind] == 0) {
      return {};
    }
    const std::size_t known = parts.size();
    for (std::size_t i = 0; i < known * most; ++i) {
      parts.push_back(parts[i] + strides_[axis]);
    }
  }
  return parts;
}

}  // namespace collbench
