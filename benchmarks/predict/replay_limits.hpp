#pragma once

#include <string>

namespace collbench {

// Throws InputError for a trace that is certainly too long to replay, without loading it.
void refuse_long_replay(const std::string& folder, double compute_factor);

[[noreturn]] void refuse_too_many_steps();

}  // namespace collbench
