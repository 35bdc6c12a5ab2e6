#include "collectives/algorithms/allreduce/long_message.hpp"

#include "collectives/algorithms/bcast/long_message.hpp"
#include "collectives/algorithms/catalogue/families.hpp"
#include "collectives/algorithms/gather/long_message.hpp"
#include "collectives/algorithms/reduce/long_message.hpp"

namespace collbench {

std::vector<Algorithm> long_message_algorithms() {
  using enum Collective;
  const Needs speeds{.speeds = true};
  const Parameters one_way{.segment = 0, .fanout = 0};
  const Parameters both_ways{.segment = 0, .fanout = 0, .window = 0};
  const Parameters timed_one_way{.segment = 0, .fanout = 0, .pace = 100};
  const Parameters timed_both_ways{.segment = 0, .fanout = 0, .window = 0, .pace = 100};
  const Parameters paced{.segment = 0, .pace = 100, .queue = 64 * KiB};
  const std::string timed = "The pipeline, with segments setting out at the slowest link's pace";
  const std::string saturating = "Senders pace themselves to keep the root's link just full";
  return {
      {bcast, "pipeline", "Segments down a tree whose fan-outs fit the links", pipeline_bcast,
       one_way, speeds},
      {bcast, "paced-pipeline", timed, pipeline_bcast, timed_one_way, speeds},
      {bcast, "two-level", "A pipeline between nodes, then a tree within each", two_level_bcast,
       one_way, speeds},
      {reduce, "pipeline", "Segments up a tree whose fan-outs fit the links", pipeline_reduce,
       one_way, speeds},
      {reduce, "paced-pipeline", timed, pipeline_reduce, timed_one_way, speeds},
      {reduce, "two-level", "A tree within each node, then a pipeline between them",
       two_level_reduce, one_way, speeds},
      {allreduce, "pipeline", "Segments up and down at once on a tree that fits the links",
       pipeline_allreduce, both_ways, speeds},
      {allreduce, "paced-pipeline", timed, pipeline_allreduce, timed_both_ways, speeds},
      {allreduce, "two-level", "Trees within the nodes around a two-way pipeline between them",
       two_level_allreduce, both_ways, speeds},
      {gather, "saturating", saturating, saturating_gather, paced, speeds},
      {gather,
       "two-level",
       "A tree within each node, then one message from each",
       two_level_gather,
       {},
       speeds},
      {gatherv,
       "saturating",
       saturating,
       saturating_gather,
       paced,
       {.speeds = true, .all_counts = true}},
  };
}

}  // namespace collbench
