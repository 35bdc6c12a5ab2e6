#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "collectives/base/text.hpp"
#include "collectives/base/units.hpp"

namespace collbench {

struct Line {
  std::int64_t number = 0;
  std::string_view text;
};

// A text file that a user wrote, and the one way to refuse it.
class InputFile {
 public:
  // Throws InputError.
  InputFile(std::string path, std::string_view kind);

  // Without the folder.
  std::string name() const { return path_.substr(path_.rfind('/') + 1); }
  std::string_view text() const { return text_; }

  // Visits each line that is not blank, trimmed.
  template <class Visit>
  void each_line(Visit visit) const {
    std::string_view rest = text_;
    for (std::int64_t number = 1; !rest.empty(); ++number) {
      const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
      if (const std::string_view line = trim({rest.begin(), end}); !line.empty()) {
        visit(Line{number, line});
      }
      rest = {end, rest.end()};
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    }
  }

  // `text` as a number within bounds that are not negative; else the line is refused.
  std::int64_t whole_number(std::int64_t line, std::string_view text, std::string_view what,
                            std::int64_t least, std::int64_t most) const;
  // Throws InputError: "PATH:LINE: CAUSE".
  [[noreturn]] void refuse(std::int64_t line, std::string_view cause) const;

 private:
  std::string path_;
  std::string text_;
};

// Files may describe more ranks than run: index k of `count` belongs to rank floor(k P / count).
constexpr Rank folded(std::int64_t index, std::int64_t count, int ranks) {
  return static_cast<Rank>(index * ranks / count);
}

}  // namespace collbench
