#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace collbench {

// SplitMix64's output function: every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// The standard's distributions differ between libraries; a seed must mean the same everywhere.
class Random {
 public:
  // Streams of one seed are independent: give each rank or row its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_{scramble(scramble(seed) + stream)} {}

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  // From 0 to limit - 1.
  template <class Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(limit));
  }

  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace collbench
