#pragma once

#include <string>

namespace collbench {

struct CalibrateOptions {
  std::string output;
  bool all_pairs = false;
  bool quick = false;
  bool force = false;
};

// Returns the exit status.
int execute(const CalibrateOptions& options);

}  // namespace collbench
