#include "collectives/algorithms/gather/planners.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/short_message.hpp"

namespace collbench {

AlgorithmTable gather_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "All ranks send to the root at once", linear_gather),
      textbook("windowed", "The root invites a few senders at a time", windowed_gather,
               {.window = 4}),
      textbook("binomial", "Binomial tree", binomial_gather),
      speed_aware("greedy", greedy_description, greedy_plan),
      speed_aware("two-class", "A near-optimal tree for two speed classes, in linear time",
                  two_class_plan),
      speed_aware("optimal", optimal_description, optimal_plan),
      speed_aware("saturating", "Senders pace themselves to keep the root's link just full",
                  saturating_gather, {.segment = 0, .pace = 100, .queue = from_platform}),
      speed_aware("two-level", "A tree within each node, then one message from each",
                  two_level_gather, {}, {.speeds = true, .two_levels = true}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear", "binomial"},
          .auto_candidates = {"greedy", "saturating", "two-level"},
          .dense_variant = "saturating"};
}

AlgorithmTable gatherv_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "All ranks send to the root at once", linear_gather),
      textbook("windowed", "The root invites a few senders at a time", windowed_gather,
               {.window = 4}),
      textbook("binomial", "Binomial tree", binomial_gather, {}, {.all_counts = true}),
      speed_aware("size-aware", "Neighbouring runs of ranks merge in the cheaper direction",
                  size_aware_gatherv),
      speed_aware("saturating", "Senders pace themselves to keep the root's link just full",
                  saturating_gather, {.segment = 0, .pace = 100, .queue = from_platform}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear"},
          .auto_candidates = {"size-aware", "saturating"},
          .dense_variant = "saturating"};
}

}  // namespace collbench
