#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// "250us" or "2ms"; a bare number is microseconds. Nothing for other text.
std::optional<double> parse_microseconds(std::string_view text);

// Whether `text` is a path rather than one of the `known` names, with or without parameters.
// Throws InputError, which suggests the nearest name, if it looks like neither.
bool names_a_file(std::string_view kind, const std::string& text,
                  const std::vector<std::string>& known);

// A name with parameters, "late:rank=3:delay=2ms". A generator asks for those that it takes;
// each call throws InputError for a value out of range.
class PatternSettings {
 public:
  explicit PatternSettings(const std::string& text);

  const std::string& name() const { return name_; }

  double number(const std::string& key, double usual, double least, double most);
  int whole_number(const std::string& key, int usual, int least, int most);
  // "4x2x2", or nothing if it is not given.
  std::vector<int> shape(const std::string& key, int max_dimensions);
  // "250us", "2ms" or "1s"; microseconds without a unit.
  Time duration(const std::string& key, Time usual, Time most);

  // The one spelling of these settings, without defaults. Throws InputError for a parameter that
  // nobody asked for.
  std::string finish() const;

 private:
  const std::string* take(const std::string& key);
  [[noreturn]] void refuse(const std::string& key, const std::string& expected) const;

  std::string name_;
  std::map<std::string, std::string> given_;
  std::vector<std::string> taken_;
  std::string changed_;
};

}  // namespace collbench
