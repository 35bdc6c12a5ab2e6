#pragma once

#include <string>

#include "harness/testbed/process.hpp"

namespace collbench {

// A new folder, removed with this object. A process of its own does that, so that it also happens
// when this one is interrupted or killed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  // Free of spaces and punctuation: SimGrid splits its settings there, and hands paths to a shell.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  // The remover waits until nobody holds the writing end.
  Pipe in_use_;
  pid_t remover_;
};

}  // namespace collbench
