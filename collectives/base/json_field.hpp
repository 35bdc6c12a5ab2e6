#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/base/errors.hpp"

namespace collbench {

// A kind of file keeps its own way of naming a field in messages.
enum class FieldNaming {
  plain,    // ranks[1].node must be
  quoted,   // 'link_mbit[1]' must be
  prefixed  // rules[0].below: must be
};

// Takes comments and a byte order mark. Throws InputError, also for a field that is given twice.
nlohmann::json parse_json(std::string_view text, FieldNaming naming);

// A value of a document that outlives it, with the name that a message calls it by. Whatever reads
// it throws InputError if it is not as wanted.
class JsonField {
 public:
  JsonField(const nlohmann::json& document, FieldNaming naming) : JsonField{document, naming, ""} {}

  const nlohmann::json& json() const { return value_; }
  const std::string& name() const { return name_; }
  bool has(const char* key) const { return value_.contains(key); }
  JsonField operator[](const char* key) const;
  std::vector<JsonField> items() const;
  // A misspelt field would be ignored without a word.
  void refuse_fields_other_than(const std::vector<std::string>& known) const;

  // Leaves `value` as it is if there is no such field.
  template <class Value, class Read>
  void read_optional(const char* key, Value& value, Read read) const {
    require(value_.is_object(), "an object");
    if (has(key)) {
      value = std::invoke(read, (*this)[key]);
    }
  }

  std::string text() const;
  bool truth() const;
  // `wanted` says the range in words, where "a number from LEAST to MOST" is not enough.
  double number(double least, double most, std::string_view wanted = "") const;
  std::int64_t whole_number(std::int64_t least, std::int64_t most) const;

  // Gives what `parse` does, and puts this field's name before its InputError.
  template <class Parse>
  auto naming_errors(Parse parse) const {
    try {
      return parse();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  void require(bool holds, std::string_view wanted) const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  JsonField(const nlohmann::json& value, FieldNaming naming, std::string name)
      : value_{value}, naming_{naming}, name_{std::move(name)} {}

  const nlohmann::json& value_;
  FieldNaming naming_;
  std::string name_;
};

}  // namespace collbench
