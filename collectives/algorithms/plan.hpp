#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collectives/algorithms/parameters.hpp"
#include "collectives/model/platform/platform.hpp"
#include "collectives/schedule/builder.hpp"

// The cost above each algorithm is for P equal ranks with m bytes each: a message of m bytes takes
// alpha + m beta, and combining it takes m gamma. A rank sends one message and receives one at a
// time. log P is to base 2 and rounded up, and local copies are left out.
namespace collbench {

struct Request {
  const Problem& problem;
  const Platform& platform;
  Parameters parameters;
};

// The decisions that all ranks share, such as a tree, from which each builds its own steps.
// It owns what it needs: it may outlive the request.
struct Plan {
  std::function<void(Builder&)> build;
  // What the planner chose, for the result row: "fanout=3 segment=8K".
  std::string detail;
};

// A pure function, which throws Unsupported for a problem that it cannot serve.
using Planner = Plan (*)(const Request&);

// Throws Unsupported, with this reason, for an operation that must keep rank order.
void require_commutative(const Problem& problem, const std::string& reason);

Schedule schedule_of(const Plan& plan, const Problem& problem, Rank rank);
// Every rank's schedule, for the checker and the predictor.
std::vector<Schedule> schedules_of(const Plan& plan, const Problem& problem);
// The same, or nothing as soon as they come to more steps than this.
std::optional<std::vector<Schedule>> schedules_within(std::size_t max_steps, const Plan& plan,
                                                      const Problem& problem);

}  // namespace collbench
