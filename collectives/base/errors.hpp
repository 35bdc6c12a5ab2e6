#pragma once

#include <stdexcept>

namespace collbench {

// The user's flags or files are at fault. The message names the cause; the program exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What was worked out could not be written, as on a full disk. Ranks agree on it as on any
// InputError, but the program exits with 1, since 2 promises that nothing was done.
class OutputError : public InputError {
 public:
  using InputError::InputError;
};

// A variant cannot serve this problem; the message becomes a `skipped` row's reason.
// Throw it only on what every rank knows, so that all of them do.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace collbench
