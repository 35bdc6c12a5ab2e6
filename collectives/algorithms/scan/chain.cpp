#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/scan/planners.hpp"

namespace collbench {
namespace {

void build_chain(Builder& builder, Bytes segment) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  const Segments segments{problem.bytes, segment, problem.element_size};
  const std::int64_t slots = std::min(segments.count(), segments_in_flight);
  const Range spare = builder.scratch(rank > 0 ? slots * segments.size() : 0);
  const bool is_inclusive = problem.sources_of(rank).contains(rank);
  const bool passes_on = rank + 1 < problem.ranks;
  Window sends{segments_in_flight};
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    const Range own = segments.of(builder.input(), index);
    const Range result = segments.of(builder.output(), index);
    const Range slot = spare.slice(index % slots * segments.size(), own.size);
    const Range before = is_inclusive ? slot : result;
    const Range up_to_self = is_inclusive ? result : rank > 0 ? slot : own;
    if (rank > 0) {
      builder.receive(rank - 1, before);
    }
    if (up_to_self != own && (is_inclusive || passes_on)) {
      builder.copy(own, up_to_self);
      if (rank > 0) {
        builder.combine(before, up_to_self);
      }
    }
    if (passes_on) {
      sends.add(builder.send(rank + 1, up_to_self, {sends.oldest()}));
    }
  }
}

}  // namespace

// Each rank combines its vector with the result of the rank before, and passes that on.
//
//   0 --> 1 --> 2 --> 3
//
// Cost: (P - 2 + m / s) (alpha + s beta + s gamma) with segments of s bytes. Keeps rank order.
Plan chain_scan(const Request& request) {
  return {
      [segment = *request.parameters.segment](Builder& builder) { build_chain(builder, segment); }};
}

}  // namespace collbench
