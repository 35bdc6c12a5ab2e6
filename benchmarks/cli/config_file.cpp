#include "benchmarks/cli/config_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

// The first place outside quotes that holds this letter, or the text's end. A quote counts as one
// only where a word begins, so that an apostrophe in a file's name is none.
std::size_t find_unquoted(std::string_view text, char wanted, bool at_word_start) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_word = i == 0 || std::string_view{" \t=[,"}.find(text[i - 1]) != text.npos;
    if (text[i] == wanted && (starts_word || !at_word_start)) {
      return i;
    }
    if (starts_word && (text[i] == '"' || text[i] == '\'')) {
      i = text.find(text[i], i + 1);
      if (i == text.npos) {
        throw InputError("a quote is not closed");
      }
    }
  }
  return text.size();
}

std::string unquoted(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return std::string{text};
  }
  if (text.find(text[0], 1) != text.size() - 1) {
    throw InputError(R"(text follows a quoted value; write a list as ["one", "other"])");
  }
  return std::string{text.substr(1, text.size() - 2)};
}

std::vector<std::string> config_values(std::string_view text) {
  if (!text.starts_with('[')) {
    return {unquoted(text)};
  }
  if (!text.ends_with(']')) {
    throw InputError("a list must close with ] on the same line");
  }
  std::vector<std::string> values;
  for (text = trim(text.substr(1, text.size() - 2)); !text.empty();) {
    const std::size_t comma = find_unquoted(text, ',', /*at_word_start=*/false);
    values.push_back(unquoted(text.substr(0, comma)));
    text = trim(text.substr(std::min(comma + 1, text.size())));
  }
  // A list of numbers is one value, as in speeds = [1, 1, 0.25].
  const auto is_number = [](const std::string& value) { return parse_number(value).has_value(); };
  return std::ranges::all_of(values, is_number) ? std::vector{join(values, ",")} : values;
}

ConfigEntry config_entry(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of('-'), line.size()));
  const std::size_t name_end = std::min(line.find_first_of("= \t:"), line.size());
  ConfigEntry entry{.name = std::string{line.substr(0, name_end)}};
  const std::string_view rest = trim(line.substr(name_end));
  if (entry.name.empty() || (!rest.empty() && !rest.starts_with('='))) {
    throw InputError("write it as flag = value");
  }
  if (!rest.empty()) {
    entry.values = config_values(trim(rest.substr(1)));
  }
  if (std::ranges::count(entry.values, "") > 0) {
    throw InputError(fmt::format("{} has an empty value", entry.name));
  }
  return entry;
}

}  // namespace

std::vector<ConfigEntry> parse_config(std::string_view text, const std::string& path) {
  if (text.find('\0') != text.npos) {
    throw InputError(fmt::format("{} is not plain text; save it as UTF-8", path));
  }
  std::string plain{text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)};
  if (plain.find('\n') == plain.npos) {
    std::ranges::replace(plain, '\r', '\n');
  }
  // Text pasted from a web page has no-break spaces.
  for (std::size_t at = 0; (at = plain.find("\xc2\xa0", at)) != plain.npos;) {
    plain.replace(at++, 2, "  ");
  }
  std::vector<ConfigEntry> entries;
  int number = 0;
  for (const std::string_view whole : split(plain, '\n')) {
    ++number;
    try {
      const std::string_view line =
          trim(whole.substr(0, find_unquoted(whole, '#', /*at_word_start=*/true)));
      if (!line.empty() && line != "[run]") {
        entries.emplace_back(config_entry(line)).line = number;
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", path, number, error.what()));
    }
  }
  if (entries.empty()) {
    throw InputError(fmt::format("{} sets no flag", path));
  }
  return entries;
}

}  // namespace collbench
