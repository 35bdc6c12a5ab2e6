#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

AlgorithmTable pingpong_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("blocking", "Half a round trip, as a schedule", blocking_pingpong),
  };
  return {.algorithms = std::move(algorithms)};
}

AlgorithmTable bandwidth_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("windowed", "A window of messages in flight, as a schedule", windowed_bandwidth,
               bandwidth_defaults),
  };
  return {.algorithms = std::move(algorithms)};
}

AlgorithmTable overlap_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("sender", "Isend, compute, Wait against Recv", sender_overlap, overlap_defaults),
      textbook("receiver", "Send against Irecv, compute, Wait", receiver_overlap, overlap_defaults),
      textbook("both", "Both ends compute before they wait", both_overlap, overlap_defaults),
      textbook("blocking", "Send and then compute, with no overlap", blocking_overlap,
               overlap_defaults),
  };
  return {.algorithms = std::move(algorithms)};
}

}  // namespace collbench
