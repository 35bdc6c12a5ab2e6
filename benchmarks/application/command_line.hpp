#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace application {

struct CommandLine {
  enum class Experiment { compare, overhead, adapt, help };

  Experiment experiment = Experiment::compare;
  std::vector<std::string> collectives;
  std::vector<std::int64_t> sizes;
  // 0: as many as fit in `seconds`.
  int iterations = 0;
  double seconds = 0.3;
  // For `adapt`; the defaults suit mixed16.
  int node = 2;
  double node_mbit = 400;
  double slowest_mbit = 50;
};

// Throws std::invalid_argument.
CommandLine parse_command_line(int argc, char** argv);

extern const char* const usage;

}  // namespace application
