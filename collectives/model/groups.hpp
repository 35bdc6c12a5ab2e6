#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/schedule/problem.hpp"

// Communicators that divide a platform's ranks among them, and run one collective at once.
namespace collbench {

struct Group {
  Problem problem;
  // The platform's number for each of the problem's ranks.
  std::vector<Rank> members;
};

// The only group, of all ranks.
Group whole_group(const Problem& problem);

// The platform as each group may use it: those that cross a link get equal parts of its rate. A
// group plans for its subset of the result.
Platform with_shared_links(Platform platform, const std::vector<std::vector<Rank>>& groups);

}  // namespace collbench
