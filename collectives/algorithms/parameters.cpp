#include "collectives/algorithms/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

struct Field {
  const char* name;
  std::optional<std::int64_t> Parameters::*member;
  std::int64_t least;
  std::int64_t most;
  bool is_size = false;
};

constexpr std::int64_t many = 1'000'000;
constexpr Field fields[] = {
    {"trees", &Parameters::trees, 1, 64},
    {"fanout", &Parameters::fanout, 1, many},
    {"radix", &Parameters::radix, 2, many},
    {"window", &Parameters::window, 1, many},
    {"gap", &Parameters::gap, 0, many},
    {"pace", &Parameters::pace, 10, 1000},
    {"queue", &Parameters::queue, 0, GiB, true},
    {"segment", &Parameters::segment, 0, GiB, true},
    {"compute", &Parameters::compute, 0, 10 * many},
};

std::string format_value(const Field& field, std::int64_t value) {
  if (value == from_platform) {
    return "auto";
  }
  return field.is_size ? format_bytes(value) : std::to_string(value);
}

std::int64_t parse_value(const Field& field, std::int64_t default_value, const std::string& text) {
  if (default_value == from_platform && text == "auto") {
    return from_platform;
  }
  const double value =
      field.is_size ? static_cast<double>(parse_bytes(text)) : parse_number(text).value_or(-1);
  const std::int64_t least = default_value == 0 ? 0 : field.least;
  if (value < static_cast<double>(least) || value > static_cast<double>(field.most) ||
      value != static_cast<double>(static_cast<std::int64_t>(value))) {
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not '{}'", field.name,
                                 least, format_value(field, field.most), text));
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace

Parameters parse_parameters(const std::string& variant, Parameters defaults,
                            const std::vector<std::string>& settings) {
  std::vector<std::string> taken;
  for (const Field& field : fields) {
    if (defaults.*field.member) {
      taken.emplace_back(field.name);
    }
  }
  Parameters parameters = defaults;
  for (const std::string& setting : settings) {
    if (taken.empty()) {
      throw InputError(fmt::format("{} takes no parameters, but got '{}'", variant, setting));
    }
    const std::vector<std::string> sides = split(setting, '=');
    if (sides.size() != 2) {
      throw InputError(fmt::format("{}: write the parameter '{}' as NAME=VALUE", variant, setting));
    }
    if (std::ranges::find(taken, sides[0]) == taken.end()) {
      throw InputError(fmt::format("{}: {}", variant, unknown_name("parameter", sides[0], taken)));
    }
    const Field& field = *std::ranges::find(fields, sides[0], &Field::name);
    parameters.*field.member = parse_value(field, *(defaults.*field.member), sides[1]);
  }
  return parameters;
}

std::string format_parameters(const Parameters& parameters, const Parameters& defaults) {
  std::string text;
  for (const Field& field : fields) {
    const auto& value = parameters.*field.member;
    if (value && value != defaults.*field.member) {
      text += fmt::format(":{}={}", field.name, format_value(field, *value));
    }
  }
  return text;
}

}  // namespace collbench
