#include "collectives/base/json_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using Json = nlohmann::json;

constexpr int deepest_nesting = 16;
constexpr std::size_t longest_quotation = 40;

std::string called(const std::string& name, FieldNaming naming) {
  return naming == FieldNaming::quoted ? fmt::format("'{}'", name) : "the field " + name;
}

}  // namespace

Json parse_json(std::string_view text, FieldNaming naming) {
  std::vector<std::set<std::string>> open_objects;
  std::string last_key;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_nesting) {
      throw InputError("nested too deeply to be a file of collbench");
    }
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key) {
      last_key = parsed.get<std::string>();
      if (!open_objects.back().insert(last_key).second) {
        throw InputError(called(last_key, naming) + " is given twice in one object");
      }
    }
    return event != Json::parse_event_t::object_end;
  };
  try {
    // A watched parse that kept its objects would take time quadratic in a list's length.
    std::ignore = Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // A rate written as NaN or inf is a syntax error, so the message names the last key before it.
    const std::string_view cause = error.what();
    throw InputError(fmt::format("not JSON{}: {}",
                                 last_key.empty() ? "" : " at or after " + called(last_key, naming),
                                 cause.substr(cause.find(' ') + 1)));
  }
}

JsonField JsonField::operator[](const char* key) const {
  require(value_.is_object(), "an object");
  const std::string name = name_.empty() ? key : name_ + "." + key;
  if (!has(key)) {
    throw InputError(called(name, naming_) + " is missing");
  }
  return {value_[key], naming_, name};
}

std::vector<JsonField> JsonField::items() const {
  require(value_.is_array(), "a list");
  std::vector<JsonField> items;
  for (const Json& item : value_) {
    items.push_back({item, naming_, fmt::format("{}[{}]", name_, items.size())});
  }
  return items;
}

void JsonField::refuse_fields_other_than(const std::vector<std::string>& known) const {
  require(value_.is_object(), "an object");
  for (const auto& [key, value] : value_.items()) {
    if (std::ranges::find(known, key) == known.end()) {
      refuse(unknown_name("field", key, known));
    }
  }
}

std::string JsonField::text() const {
  require(value_.is_string(), "text");
  return value_.get<std::string>();
}

bool JsonField::truth() const {
  require(value_.is_boolean(), "true or false");
  return value_.get<bool>();
}

double JsonField::number(double least, double most, std::string_view wanted) const {
  if (!value_.is_number() || value_.get<double>() < least || value_.get<double>() > most) {
    require(false, wanted.empty() ? fmt::format("a number from {} to {}", least, most) : wanted);
  }
  return value_.get<double>();
}

std::int64_t JsonField::whole_number(std::int64_t least, std::int64_t most) const {
  const double amount = number(static_cast<double>(least), static_cast<double>(most));
  require(amount == std::floor(amount), "a whole number");
  return std::llround(amount);
}

void JsonField::require(bool holds, std::string_view wanted) const {
  if (holds) {
    return;
  }
  const std::string subject = name_.empty()                      ? "the file"
                              : naming_ == FieldNaming::quoted   ? called(name_, naming_)
                              : naming_ == FieldNaming::prefixed ? name_ + ":"
                                                                 : name_;
  throw InputError(fmt::format(
      "{} must be {}{}", subject, wanted,
      value_.is_structured() ? "" : fmt::format(", not {:.{}}", value_.dump(), longest_quotation)));
}

void JsonField::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}{}{}", name_, name_.empty() ? "" : ": ", cause));
}

}  // namespace collbench
