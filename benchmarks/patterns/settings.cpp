#include "benchmarks/patterns/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

struct TimeUnit {
  std::string_view suffix;
  Time length;
};
// Longest first, for writing.
constexpr TimeUnit time_units[] = {{"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}};

std::string format_exactly(Time time) {
  const auto unit = std::ranges::find_if(
      time_units, [&](const TimeUnit& candidate) { return time % candidate.length == 0ns; });
  return fmt::format("{}{}", time / unit->length, unit->suffix);
}

}  // namespace

std::optional<double> parse_microseconds(std::string_view text) {
  for (const auto [suffix, length] : time_units) {
    if (text.ends_with(suffix)) {
      if (const auto count = parse_number(text.substr(0, text.size() - suffix.size()))) {
        return *count * to_us(length);
      }
    }
  }
  return parse_number(text);
}

bool names_a_file(std::string_view kind, const std::string& text,
                  const std::vector<std::string>& known) {
  const std::string name = split(text, ':').front();
  if (std::ranges::find(known, name) != known.end()) {
    return false;
  }
  if (name.find_first_of("./") == std::string::npos && access(text.c_str(), F_OK) != 0) {
    throw InputError(unknown_name(kind, name, known));
  }
  return true;
}

PatternSettings::PatternSettings(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  name_ = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::vector<std::string> sides = split(parts[i], '=');
    if (sides.size() != 2) {
      throw InputError(fmt::format("{}: write the parameter '{}' as NAME=VALUE", name_, parts[i]));
    }
    if (!given_.emplace(sides[0], sides[1]).second) {
      throw InputError(fmt::format("{}: the parameter '{}' is given twice", name_, sides[0]));
    }
  }
}

double PatternSettings::number(const std::string& key, double usual, double least, double most) {
  const std::string* const text = take(key);
  const auto value = text != nullptr ? parse_number(*text) : usual;
  if (!value || *value < least || *value > most) {
    refuse(key, fmt::format("a number from {} to {}", least, most));
  }
  if (*value != usual) {
    changed_ += fmt::format(":{}={}", key, *value);
  }
  return *value;
}

int PatternSettings::whole_number(const std::string& key, int usual, int least, int most) {
  const std::string* const text = take(key);
  const auto value = text != nullptr ? parse_number(*text) : usual;
  if (!value || *value < least || *value > most || *value != std::floor(*value)) {
    refuse(key, fmt::format("a whole number from {} to {}", least, most));
  }
  if (*value != usual) {
    changed_ += fmt::format(":{}={}", key, static_cast<int>(*value));
  }
  return static_cast<int>(*value);
}

std::vector<int> PatternSettings::shape(const std::string& key, int max_dimensions) {
  const std::string* const text = take(key);
  if (text == nullptr) {
    return {};
  }
  std::vector<int> sides;
  std::vector<std::string> words;
  for (const std::string& word : split(*text, 'x')) {
    const double side = parse_number(word).value_or(0);
    if (side < 1 || side > INT_MAX || side != std::floor(side) ||
        std::ssize(sides) == max_dimensions) {
      refuse(key, fmt::format("up to {} sides, as in 4x2x2", max_dimensions));
    }
    words.push_back(std::to_string(sides.emplace_back(static_cast<int>(side))));
  }
  changed_ += fmt::format(":{}={}", key, join(words, "x"));
  return sides;
}

Time PatternSettings::duration(const std::string& key, Time usual, Time most) {
  const std::string* const text = take(key);
  const auto microseconds = text != nullptr ? parse_microseconds(*text) : to_us(usual);
  if (!microseconds || *microseconds < 0 || *microseconds > to_us(most)) {
    refuse(key, fmt::format("a time from 0 to {}, as in 250us or 2ms", format_exactly(most)));
  }
  const Time value = from_us(*microseconds);
  if (value != usual) {
    changed_ += fmt::format(":{}={}", key, format_exactly(value));
  }
  return value;
}

std::string PatternSettings::finish() const {
  for (const auto& [key, value] : given_) {
    if (taken_.empty()) {
      throw InputError(fmt::format("{} takes no parameters, but got '{}'", name_, key));
    }
    if (std::ranges::find(taken_, key) == taken_.end()) {
      throw InputError(fmt::format("{}: {}", name_, unknown_name("parameter", key, taken_)));
    }
  }
  return name_ + changed_;
}

const std::string* PatternSettings::take(const std::string& key) {
  taken_.push_back(key);
  const auto found = given_.find(key);
  return found == given_.end() ? nullptr : &found->second;
}

void PatternSettings::refuse(const std::string& key, const std::string& expected) const {
  throw InputError(
      fmt::format("{}: {} must be {}, not '{}'", name_, key, expected, given_.at(key)));
}

}  // namespace collbench
