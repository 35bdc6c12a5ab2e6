#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/predict/options.hpp"
#include "collectives/model/groups.hpp"

namespace collbench {

// The machine that `predict` is asked about.
struct Target {
  Platform platform;
  // For the `cluster` column: a cluster's name and the factors that are not 1.
  std::string label;
  // In what it goes beyond the platform or cluster that was given; else empty.
  std::string extrapolation;
};

// One for each rank count, or one as given if there is none. Throws InputError.
std::vector<Target> targets_of(const PredictCommandOptions& options, const std::vector<int>& ranks);

// A row's `bound_us`. There is none for a network that fits no tree, nor within one node, where no
// link limits a call and shared memory gets round the cost of messages.
std::optional<double> reported_bound_us(const Problem& problem, const Platform& platform);
// The same for groups that run at once.
std::optional<double> reported_bound_us(const std::vector<Group>& groups, const Platform& platform);

// What Prediction::overflows_a_queue means to a user.
inline constexpr const char* loss_warning =
    "a switch queue overflows, and no model prices lost packets: expect a longer time";

}  // namespace collbench
