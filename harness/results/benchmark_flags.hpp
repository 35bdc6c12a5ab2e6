#pragma once

#include <string>
#include <vector>

namespace collbench {

// Those of Google Benchmark's flags that cannot make ranks diverge.
struct BenchmarkFlags {
  std::string filter;
  bool list_tests = false;
  // Google Benchmark's own JSON.
  std::string out;
  // "console" or "json" for Google Benchmark's display; empty for none.
  std::string format;
  // Whole flags that only change how it prints.
  std::vector<std::string> cosmetic;
};

}  // namespace collbench
