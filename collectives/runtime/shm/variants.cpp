#include "collectives/runtime/shm/variants.hpp"

#include "collectives/base/errors.hpp"
#include "collectives/runtime/shm/node_group.hpp"
#include "collectives/runtime/shm/two_level.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

void require_one_node(const Problem& problem, const Platform& platform, const Parameters& /*set*/) {
  require_small_elements(problem);
  if (platform.nodes() > 1) {
    throw Unsupported("needs all ranks on one node");
  }
}

// Errs on the side of refusing: with some placements, rank order could be kept.
void require_two_levels(const Problem& problem, const Platform& platform,
                        const Parameters& /*set*/) {
  require_small_elements(problem);
  if (platform.nodes() == 1 || platform.nodes() == platform.ranks() || !problem.commutative) {
    throw Unsupported("needs several nodes, several ranks on one, and a commutative operation");
  }
}

Prepared prepare_shared(const Problem& problem, const RunContext& context,
                        const Parameters& /*none*/) {
  NodeGroup& node_group = NodeGroup::of(context.communicator);
  if (node_group.placement().nodes() > 1) {
    throw Unsupported("the ranks are not all on one node");
  }
  return prepare_within_node(problem, node_group.memory(context.communicator));
}

// Its leaders collect one block from each rank, spread one, or both.
bool has_two_level_variant(Collective collective) {
  const CollectiveSpec& spec = spec_of(collective);
  return spec.input == Input::one_block && (has_root(collective) || spec.passes == 2);
}

}  // namespace

// All ranks take the same slots of the ring, so all must know the size of every block.
bool has_shared_variants(Collective collective) {
  return has_size(collective) && !has_traffic(collective) && !is_point_to_point(collective);
}

std::vector<Variant> shared_variants(Collective collective) {
  if (!has_shared_variants(collective)) {
    return {};
  }
  std::vector<Variant> variants{
      {.collective = collective,
       .family = "shared",
       .kind = VariantKind::shared_memory,
       .description = "Copies through the shared memory of one node, with no messages",
       .make = prepare_shared,
       .check = require_one_node}};
  if (has_two_level_variant(collective)) {
    variants.push_back(
        {.collective = collective,
         .family = "two-level-shared",
         .kind = VariantKind::shared_memory,
         .description = "Shared memory within the nodes, and one leader for each between them",
         .needs = {.speeds = true, .two_levels = true},
         .make = prepare_two_level,
         .check = require_two_levels});
  }
  return variants;
}

}  // namespace collbench
