#include "collectives/algorithms/allgather/classic.hpp"
#include "collectives/algorithms/alltoall/classic.hpp"
#include "collectives/algorithms/alltoallv/classic.hpp"
#include "collectives/algorithms/barrier/classic.hpp"
#include "collectives/algorithms/catalogue/families.hpp"
#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/algorithms/scatter/classic.hpp"

namespace collbench {

std::vector<Algorithm> benchmark_only_algorithms() {
  using enum Collective;
  const Parameters binomial{.radix = 2};
  const Parameters whole{.segment = 0};
  const Parameters work = overlap_defaults;
  return {
      {barrier, "linear", "All ranks report to rank 0, which releases them", linear_barrier},
      {barrier, "tree", "Up and down a k-nomial tree", tree_barrier, binomial},
      {barrier, "dissemination", "Signals at doubling distances", dissemination_barrier},
      {barrier, "recursive-doubling", "Pairs swap tokens", recursive_doubling_barrier},

      {scatter, "linear", "The root posts a send to every rank at once", linear_scatter},
      {scatter, "binomial", "Binomial tree", binomial_scatter},

      {allgather, "ring", "Blocks go round a ring", ring_allgather},
      {allgather, "recursive-doubling", "Pairs swap all they have", recursive_doubling_allgather},
      {allgather, "bruck", "Doubling for any rank count, then a rotation", bruck_allgather},
      {allgather, "gather-bcast", "Up and down a binomial tree", gather_bcast_allgather, whole},

      {alltoall, "linear", "Everything at once from the next rank on", rotated_alltoallv},
      {alltoall, "pairwise", "One send and one receive a round", pairwise_alltoallv},
      {alltoall, "bruck", "Blocks hop together in log P rounds", bruck_alltoall},

      {pingpong, "blocking", "Half a round trip, as a schedule", blocking_pingpong},

      {overlap, "sender", "Isend, compute, Wait against Recv", sender_overlap, work},
      {overlap, "receiver", "Send against Irecv, compute, Wait", receiver_overlap, work},
      {overlap, "both", "Both ends compute before they wait", both_overlap, work},
      {overlap, "blocking", "Send and then compute, with no overlap", blocking_overlap, work},
  };
}

}  // namespace collbench
