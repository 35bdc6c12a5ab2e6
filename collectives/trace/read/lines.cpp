#include "collectives/trace/read/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/format.hpp"

namespace collbench::trace {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t longest_quote = 40;

bool is_separator(char letter) {
  return letter == ' ' || letter == '\t';
}

}  // namespace

void refuse_at(Rank rank, std::int64_t line, std::string_view cause) {
  throw InputError(fmt::format("the trace of rank {}, line {}: {}", rank, line, cause));
}

Lines::Lines(const std::string& folder, Rank rank)
    : rank_{rank},
      path_{file_of_rank(folder, rank)},
      text_{read_file(path_, "the trace file", largest_trace)},
      offset_{text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0} {}

std::string_view Lines::next() {
  if (has_fields()) {
    refuse("the line has too many fields");
  }
  while (rest_.empty()) {
    ++position_;
    const std::size_t end = std::min(text_.find('\n', offset_), text_.size());
    line_is_whole_ = end < text_.size();
    rest_ = trim(std::string_view{text_}.substr(offset_, end - offset_));
    offset_ = std::min(end + 1, text_.size());
    if (!line_is_whole_ && !rest_.starts_with("finish")) {
      refuse("");
    }
  }
  return take_field();
}

void Lines::expect(std::string_view word) {
  if (next() != word) {
    refuse(fmt::format("the line should start with '{}'", word));
  }
}

bool Lines::is_last_line() const {
  return rest_.empty() && trim(std::string_view{text_}.substr(offset_)).empty();
}

std::string_view Lines::take_field() {
  const std::string_view field{rest_.begin(), std::ranges::find_if(rest_, is_separator)};
  rest_ = {std::find_if_not(field.end(), rest_.end(), is_separator), rest_.end()};
  return field;
}

std::int64_t Lines::number(std::string_view what, std::int64_t minimum, std::int64_t maximum) {
  return parse(take_field(), what, minimum, maximum);
}

std::int64_t Lines::last_number(std::string_view what, std::int64_t minimum, std::int64_t maximum) {
  const auto start = std::find_if(rest_.rbegin(), rest_.rend(), is_separator).base();
  const std::string_view field{start, rest_.end()};
  rest_ = {rest_.begin(),
           std::find_if_not(std::reverse_iterator{start}, rest_.rend(), is_separator).base()};
  return parse(field, what, minimum, maximum);
}

std::string Lines::text() {
  return std::string{std::exchange(rest_, {})};
}

std::int64_t Lines::parse(std::string_view field, std::string_view what, std::int64_t minimum,
                          std::int64_t maximum) const {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (field.empty()) {
    refuse("the line has too few fields");
  }
  if (error != std::errc{} || end != field.data() + field.size() || value < minimum ||
      value > maximum) {
    refuse(fmt::format("{} is '{}', not a whole number from {} to {}", what,
                       field.substr(0, longest_quote), minimum, maximum));
  }
  return value;
}

void Lines::refuse(std::string_view cause) const {
  if (!line_is_whole_) {
    cause = "the file is cut off; the program did not reach MPI_Finalize, or the disk was full";
  }
  refuse_at(rank_, position_, fmt::format("{} ({})", cause, path_));
}

}  // namespace collbench::trace
