#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace collbench {

struct ExplainOptions {
  std::string collective;
  std::string variant;
  std::optional<int> ranks;
  std::string size;
  int root = 0;
  bool noncommutative = false;
  std::string speeds;
  std::string platform;
  std::string cluster;
  std::string pattern;
  std::uint64_t seed = 1;
  bool json = false;
};

// Returns the exit status.
int execute(const ExplainOptions& options);

}  // namespace collbench
