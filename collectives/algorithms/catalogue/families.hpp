#pragma once

#include "collectives/algorithms/registry.hpp"

namespace collbench {

// The textbook algorithms, blind to speeds.
std::vector<Algorithm> classic_algorithms();
// Speed-aware trees for when the cost per message decides.
std::vector<Algorithm> short_message_algorithms();
// Speed-aware pipelines for when the links decide.
std::vector<Algorithm> long_message_algorithms();
// Alltoallv that keeps switch queues short: delay insertion and its rivals.
std::vector<Algorithm> paced_algorithms();
// The textbook algorithms of what the application library does not offer.
std::vector<Algorithm> benchmark_only_algorithms();

}  // namespace collbench
