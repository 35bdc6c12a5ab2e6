#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace collbench {

using Rank = int;
using Bytes = std::int64_t;
// Whole nanoseconds, so that ranks on different CPUs compute the same plan.
using Time = std::chrono::nanoseconds;

inline constexpr Rank no_rank = -1;
inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;

struct Rate {
  std::int64_t bytes_per_second = 1;

  // Rounded up: moving something never takes no time.
  Time time_for(Bytes size) const;
  Bytes bytes_in(Time span) const;
  double mbit() const { return static_cast<double>(bytes_per_second) / 125'000; }
  static Rate of_mbit(double mbit);
  static Rate of(Bytes size, Time span);

  auto operator<=>(const Rate&) const = default;
};

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

constexpr double to_us(Time time) {
  return static_cast<double>(time.count()) / 1000;
}
Time from_us(double microseconds);

// "4096", "16K", "1.5MiB", "2gb": the suffixes are binary. Throws InputError.
Bytes parse_bytes(std::string_view text);
// The shortest exact form that parse_bytes reads back: "16K", "1000".
std::string format_bytes(Bytes size);
// Three significant digits and a unit, for people: "44.1 ms".
std::string format_time(Time time);

}  // namespace collbench
