#include "benchmarks/patterns/input_file.hpp"

#include <fmt/core.h>

#include <cmath>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

constexpr Bytes longest_file = 256 * MiB;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

InputFile::InputFile(std::string path, std::string_view kind)
    : path_{std::move(path)}, text_{read_file(path_, kind, longest_file)} {
  if (text_.find('\0') != std::string::npos) {
    refuse(1, "this is UTF-16 or binary; save it as plain text in UTF-8");
  }
  if (text_.starts_with(byte_order_mark)) {
    text_.erase(0, byte_order_mark.size());
  }
}

std::int64_t InputFile::whole_number(std::int64_t line, std::string_view text,
                                     std::string_view what, std::int64_t least,
                                     std::int64_t most) const {
  const double value = parse_number(text).value_or(-1);
  if (value < static_cast<double>(least) || value > static_cast<double>(most) ||
      value != std::floor(value)) {
    refuse(line, fmt::format("{} must be a whole number from {} to {}, not '{:.40}'", what, least,
                             most, text));
  }
  return static_cast<std::int64_t>(value);
}

void InputFile::refuse(std::int64_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", path_, line, cause));
}

}  // namespace collbench
