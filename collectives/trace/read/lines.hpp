#pragma once

#include <string>
#include <string_view>

#include "collectives/base/units.hpp"

namespace collbench::trace {

// Throws the InputError for a place in a trace.
[[noreturn]] void refuse_at(Rank rank, std::int64_t line, std::string_view cause);

// One rank's file, a line and a field at a time. Whatever is amiss is refused with its place.
class Lines {
 public:
  Lines(const std::string& folder, Rank rank);

  Rank rank() const { return rank_; }
  int position() const { return position_; }

  // Moves on and returns the line's first word. The file must not end here.
  std::string_view next();
  void expect(std::string_view word);
  bool is_last_line() const;

  bool has_fields() const { return !rest_.empty(); }
  std::int64_t number(std::string_view what, std::int64_t minimum, std::int64_t maximum);
  std::int64_t last_number(std::string_view what, std::int64_t minimum, std::int64_t maximum);
  // All that is left of the line.
  std::string text();

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string_view take_field();
  std::int64_t parse(std::string_view field, std::string_view what, std::int64_t minimum,
                     std::int64_t maximum) const;

  Rank rank_;
  std::string path_;
  std::string text_;
  std::size_t offset_ = 0;
  int position_ = 0;
  bool line_is_whole_ = true;
  std::string_view rest_;
};

}  // namespace collbench::trace
