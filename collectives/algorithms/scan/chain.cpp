#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/scan/planners.hpp"

namespace collbench {
namespace {

// Enough to hide a rendezvous handshake behind the segments before it.
constexpr std::int64_t segments_in_flight = 4;

void build_chain(Builder& builder, Bytes segment) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  const Segments segments{problem.bytes, segment, problem.element_size};
  const std::int64_t slots = std::min(segments.count(), segments_in_flight);
  const Range arrivals = builder.scratch(rank > 0 ? slots * segments.size() : 0);
  Window sends{segments_in_flight};
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    const Range result = segments.of(builder.output(), index);
    builder.copy(segments.of(builder.input(), index), result);
    if (rank > 0) {
      const Range before = arrivals.slice(index % slots * segments.size(), result.size);
      builder.receive(rank - 1, before);
      builder.combine(before, result);
    }
    if (rank + 1 < problem.ranks) {
      sends.add(builder.send(rank + 1, result, {sends.oldest()}));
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
