#pragma once

#include <stdexcept>

namespace collbench {

// The user's flags or files are at fault. The message names the cause; the program exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A variant cannot serve this problem; the message becomes a `skipped` row's reason.
// Throw it only on what every rank knows, so that all of them do.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace collbench
