#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/cli/config_lines.hpp"

namespace collbench {

// Which cases there are.
struct SweepOptions {
  std::vector<std::string> collectives;
  std::vector<std::string> variants = {"*"};
  std::string sizes;
  std::string type;
  std::string op = "sum";
  std::string root = "0";
  std::vector<std::string> speeds;
  // Empty: each collective's default one.
  std::vector<std::string> patterns;
  std::vector<std::string> arrivals = {"together"};
  std::string platform;
  std::string tuning;
  // These three are of `run`.
  std::vector<std::string> modes = {"blocking"};
  std::string split = "1";
  // Empty: the whole launch.
  std::vector<int> ranks;
  std::uint64_t seed = 1;
  ConfigLines config_lines;
};

// How each case is measured, and priced beside that.
struct SamplingOptions {
  std::optional<int> iterations;
  std::optional<int> warmup;
  double max_seconds = 1;
  std::string start = "clock";
  std::string buffers = "fresh";
  // Empty: the default one, and only where speeds are known anyway.
  std::string model;
  // Of the computation that a non-blocking call overlaps. Empty: the default.
  std::string computation;
  std::string test_interval;
};

}  // namespace collbench
