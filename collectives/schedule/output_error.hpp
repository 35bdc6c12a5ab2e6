#pragma once

#include "collectives/schedule/errors.hpp"

namespace collbench {

// What was worked out could not be written, as on a full disk. Ranks agree on it as on any
// InputError, but the program exits with 1, since 2 promises that nothing was done.
class OutputError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace collbench
