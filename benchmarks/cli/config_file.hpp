#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace collbench {

// One line of a config file: `name = value`, `name = ["value", "value"]` or a bare `name`.
struct ConfigEntry {
  int line = 0;
  // Without dashes in front.
  std::string name;
  std::vector<std::string> values;
};

// Throws InputError, naming the path and the line.
std::vector<ConfigEntry> parse_config(std::string_view text, const std::string& path);

}  // namespace collbench
