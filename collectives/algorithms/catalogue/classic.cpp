#include "collectives/algorithms/allreduce/classic.hpp"
#include "collectives/algorithms/alltoallv/classic.hpp"
#include "collectives/algorithms/bcast/classic.hpp"
#include "collectives/algorithms/catalogue/families.hpp"
#include "collectives/algorithms/gather/classic.hpp"
#include "collectives/algorithms/reduce/classic.hpp"

namespace collbench {

std::vector<Algorithm> classic_algorithms() {
  using enum Collective;
  const Parameters chain{.segment = 16 * KiB, .fanout = 1};
  const Parameters binary{.segment = 16 * KiB, .fanout = 2};
  const Parameters knomial{.segment = 0, .radix = 4};
  const Parameters whole{.segment = 0};
  const Parameters windowed{.window = 4};
  return {
      {bcast, "linear", "The root posts a send to every rank at once", linear_bcast},
      {bcast, "chain", "Pipeline along one or more chains", chain_bcast, chain},
      {bcast, "binary", "Pipeline down a balanced tree", binary_bcast, binary},
      {bcast, "binomial", "Binomial tree", knomial_bcast, whole},
      {bcast, "knomial", "K-nomial tree", knomial_bcast, knomial},
      {bcast, "scatter-allgather", "Binomial scatter and then a ring", scatter_allgather_bcast},

      {gather, "linear", "All ranks send to the root at once", linear_gather},
      {gather, "windowed", "The root invites a few senders at a time", windowed_gather, windowed},
      {gather, "binomial", "Binomial tree", binomial_gather},

      {gatherv, "linear", "All ranks send to the root at once", linear_gather},
      {gatherv, "windowed", "The root invites a few senders at a time", windowed_gather, windowed},
      {gatherv, "binomial", "Binomial tree", binomial_gather, {}, {.all_counts = true}},

      {reduce, "linear", "The root combines every rank's vector", linear_reduce},
      {reduce, "chain", "Pipeline along one or more chains", chain_reduce, chain},
      {reduce, "binary", "Pipeline up a balanced tree", binary_reduce, binary},
      {reduce, "binomial", "Binomial tree", knomial_reduce, whole},
      {reduce, "knomial", "K-nomial tree", knomial_reduce, knomial},
      {reduce, "rabenseifner", "Recursive halving and then a gather", rabenseifner_reduce},

      {allreduce, "recursive-doubling", "Pairs swap whole vectors", recursive_doubling_allreduce},
      {allreduce, "ring", "Chunks go round a ring twice", ring_allreduce, whole},
      {allreduce, "rabenseifner", "Recursive halving and then doubling", rabenseifner_allreduce},
      {allreduce, "reduce-bcast", "Up and down a binomial tree", reduce_bcast_allreduce, whole},

      {alltoallv, "linear", "Everything at once in rank order", linear_alltoallv},
      {alltoallv, "rotated", "Everything at once from the next rank on", rotated_alltoallv},
      {alltoallv, "pairwise", "One send and one receive a round", pairwise_alltoallv},
      {alltoallv, "windowed", "Rotated with a few peers at a time", windowed_alltoallv, windowed},
  };
}

}  // namespace collbench
