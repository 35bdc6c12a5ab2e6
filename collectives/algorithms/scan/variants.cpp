#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/scan/planners.hpp"

namespace collbench {

AlgorithmTable scan_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("chain", "Pipeline through the ranks in order", chain_scan, {.segment = 16 * KiB}),
      textbook("recursive-doubling", "Partial results at doubling distances",
               recursive_doubling_scan),
  };
  return {.algorithms = std::move(algorithms),
          // Open MPI passes the result from rank to rank, whatever the size.
          .library_stand_ins = {"chain"},
          .auto_candidates = {"recursive-doubling"}};
}

}  // namespace collbench
