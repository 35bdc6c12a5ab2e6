#include "collectives/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;
constexpr Bytes largest_size = 1024 * GiB;

struct Suffix {
  char letter;
  Bytes unit;
};
constexpr Suffix suffixes[] = {{'G', GiB}, {'M', MiB}, {'K', KiB}};

// Zero if the suffix names no unit.
Bytes unit_named(std::string_view suffix) {
  const std::string name = upper_case(suffix);
  for (const auto [letter, unit] : suffixes) {
    const std::string prefix(1, letter);
    if (name == prefix || name == prefix + "B" || name == prefix + "IB") {
      return unit;
    }
  }
  return name.empty() || name == "B" ? 1 : 0;
}

}  // namespace

Time Rate::time_for(Bytes size) const {
  return Time{static_cast<std::int64_t>((__int128{size} * ns_per_second + bytes_per_second - 1) /
                                        bytes_per_second)};
}

Bytes Rate::bytes_in(Time span) const {
  return static_cast<Bytes>(__int128{span.count()} * bytes_per_second / ns_per_second);
}

Rate Rate::of_mbit(double mbit) {
  return {std::max<std::int64_t>(1, std::llround(mbit * 125'000))};
}

Rate Rate::of(Bytes size, Time span) {
  const auto rate = __int128{size} * ns_per_second / std::max<std::int64_t>(1, span.count());
  return {static_cast<std::int64_t>(std::clamp<__int128>(rate, 1, INT64_MAX))};
}

Time from_us(double microseconds) {
  return Time{std::llround(microseconds * 1000)};
}

Bytes parse_bytes(std::string_view text) {
  text = trim(text);
  double number = -1;
  const char* const end = text.data() + text.size();
  const char* const suffix = std::from_chars(text.data(), end, number).ptr;
  const Bytes unit = unit_named(trim({suffix, end}));
  const double size = number * static_cast<double>(unit);
  if (unit == 0 || !(size >= 0) || size != std::floor(size)) {
    throw InputError(
        fmt::format("'{}' is not a size: write whole bytes, as in 4096, 16K or 1M", text));
  }
  if (size > static_cast<double>(largest_size)) {
    throw InputError(fmt::format("the size {} is over the limit of 1024G", text));
  }
  return static_cast<Bytes>(size);
}

std::string format_bytes(Bytes size) {
  for (const auto [letter, unit] : suffixes) {
    if (size > 0 && size % unit == 0) {
      return fmt::format("{}{}", size / unit, letter);
    }
  }
  return std::to_string(size);
}

std::string format_time(Time time) {
  auto value = static_cast<double>(time.count());
  for (const char* unit : {"ns", "us", "ms"}) {
    if (std::abs(value) < 999.5) {
      return fmt::format("{:.3g} {}", value, unit);
    }
    value /= 1000;
  }
  return value < 999.5 ? fmt::format("{:.3g} s", value) : fmt::format("{:.0f} s", value);
}

}  // namespace collbench
