#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace collbench {

inline constexpr int max_ranks_in_flags = 1 << 20;

struct FlagRules {
  struct Limits {
    double min;
    double max;
  };

  bool required = false;
  bool not_empty = false;
  std::optional<Limits> limits;
  std::vector<std::string> choices;
  bool ignores_case = false;
  // A list may be given as "a,b" too.
  bool commas = false;
  // In seconds, typed as 90, 90s, 15m or 2h.
  bool is_time = false;
  bool shows_default = false;
  // Other flags of the subcommand, each by one of its names.
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
  // The variable that stands in for the flag.
  std::string environment;
  // Its heading in --help.
  std::string group;
};

// A flag or a positional argument, as data: only command_line.cpp needs the parser's headers.
struct Flag {
  using Callback = std::function<void(const std::string&)>;
  // A bool takes no value. A vector gets one more for each use of the flag.
  using Target = std::variant<bool*, int*, double*, std::uint64_t*, std::string*,
                              std::optional<int>*, std::optional<double>*, std::vector<int>*,
                              std::vector<double>*, std::vector<std::string>*, Callback>;

  // As in "-o,--output". A positional argument has no dashes.
  std::string names;
  Target target;
  std::string help;
  FlagRules rules = {};
};

using Flags = std::vector<Flag>;

inline Flags joined(std::initializer_list<Flags> parts) {
  Flags all;
  for (const Flags& part : parts) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace collbench
