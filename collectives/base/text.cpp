#include "collectives/base/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "collectives/base/errors.hpp"
#include "collectives/base/packed_file.hpp"
#include "collectives/base/units.hpp"

namespace collbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string upper_case(std::string_view text) {
  std::string upper{text};
  for (char& letter : upper) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return upper;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (const std::string& piece : pieces) {
    joined += &piece == pieces.data() ? "" : separator;
    joined += piece;
  }
  return joined;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& other) {
    return edit_distance(upper_case(name), upper_case(other));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= name.size() / 2 + 1) {
    return fmt::format("unknown {} '{}'; did you mean '{}'?", kind, name, *nearest);
  }
  return fmt::format("unknown {} '{}'; choose from {}", kind, name, join(known, ", "));
}

std::string read_file(const std::string& path, std::string_view kind, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rb"),
                                                             std::fclose};
  std::string text;
  // A pipe has no size, and is refused once it has brought too much.
  struct stat status {};
  const std::size_t size = stat(path.c_str(), &status) == 0 ? status.st_size : 0;
  text.reserve(size > limit ? 0 : size);
  char block[1 << 16];
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::string_view piece{block, std::fread(block, 1, sizeof block, file.get())};
    if (text.empty()) {
      refuse_packed(path, piece);
    }
    text += piece;
    if (std::max(size, text.size()) > limit) {
      throw InputError(fmt::format("{} {} is over the size limit of {}", kind, path,
                                   format_bytes(static_cast<Bytes>(limit))));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {} {}: {}", kind, path, std::strerror(errno)));
  }
  return text;
}

}  // namespace collbench
