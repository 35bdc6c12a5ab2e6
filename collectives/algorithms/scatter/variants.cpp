#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/scatter/planners.hpp"

namespace collbench {

AlgorithmTable scatter_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "The root posts a send to every rank at once", linear_scatter),
      textbook("binomial", "Binomial tree", binomial_scatter),
  };
  return {.algorithms = std::move(algorithms), .library_like = {"linear", "binomial"}};
}

}  // namespace collbench
