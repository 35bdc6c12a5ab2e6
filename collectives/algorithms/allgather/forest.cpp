#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/allgather/planners.hpp"
#include "collectives/algorithms/allgather/rack_paths.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/forest_candidates.hpp"

namespace collbench {
namespace {

// A rank's steps, beyond one for each block.
constexpr std::int64_t max_segments_in_all = 16384;
// Paths of unequal length need a few rounds to even out.
constexpr std::int64_t rounds_wanted = 8;

// This rank's place on one block's path.
struct Relay {
  Rank owner;
  Rank before;
  Rank after;
  int distance;
};

void relay_blocks(Builder& builder, const RackPaths& paths, Segments segments,
                  std::int64_t window) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  std::vector<Relay> relays;
  for (Rank owner = 0; owner < problem.ranks; ++owner) {
    relays.push_back(
        {owner, paths.before(rank, owner), paths.after(rank, owner), paths.distance(rank, owner)});
  }
  // A block is one step further at the next rank, so both list their messages in the same order.
  std::ranges::stable_sort(relays, {}, &Relay::distance);
  Window rounds{window};
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    const StepId credit = rounds.oldest();
    StepId last_arrival = no_step;
    for (const auto [owner, before, after, distance] : relays) {
      const Range block = owner == rank ? builder.input() : problem.received_block(owner, rank);
      if (before != no_rank) {
        last_arrival = builder.receive(before, segments.of(block, index), {credit});
      }
      if (after != no_rank) {
        builder.send(after, segments.of(block, index), {owner == rank ? credit : no_step});
      }
    }
    rounds.add(last_arrival);
  }
  builder.copy(builder.input(), problem.received_block(rank, rank));
}

Bytes choose_segment(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  const Bytes eager = std::max(platform.network_protocol.eager_limit, min_pipeline_segment);
  const Bytes chosen = std::clamp(problem.bytes / rounds_wanted, min_pipeline_segment, eager);
  const Bytes least = divide_up(problem.bytes, divide_up(max_segments_in_all, problem.ranks));
  const Bytes segment = std::max(*parameters.segment > 0 ? *parameters.segment : chosen, least);
  return divide_up(problem.bytes, std::max<Bytes>(1, divide_up(problem.bytes, segment)));
}

}  // namespace

// Each block is pipelined along its own path (see RackPaths). A rank sends a segment of its own
// only when the one `window` rounds before has come all the way round, so the links themselves set
// the pace and no rate need be known.
//
// Cost: m times the busiest link's max(s, P - s) blocks over its rate, with s ranks below it, plus
// (P - 1) m / segment messages at each rank. Plans in O(P log P).
Plan forest_allgather(const Request& request) {
  const Segments segments{request.problem.bytes, choose_segment(request)};
  const std::int64_t window = *request.parameters.window;
  return {[paths = RackPaths{Topology{request.platform}}, segments, window](Builder& builder) {
            relay_blocks(builder, paths, segments, window);
          },
          fmt::format("segment={} window={}", format_bytes(segments.size()), window)};
}

}  // namespace collbench
