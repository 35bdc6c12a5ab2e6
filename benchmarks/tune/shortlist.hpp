#pragma once

#include <string>
#include <vector>

#include "collectives/selection/variants.hpp"

namespace collbench {

struct Candidate {
  std::string name;
  // Of one call, by the model.
  Time price;
};

// The variants that are worth measuring, cheapest first, each also with the fan-outs and segment
// sizes that the model likes best. One that the model cannot price counts as cheapest. Leaves out
// `native` and `auto`, and all that refuse the problem.
std::vector<Candidate> shortlist(const std::vector<const Variant*>& variants,
                                 const Problem& problem, const Platform& platform);

}  // namespace collbench
