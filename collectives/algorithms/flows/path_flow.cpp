#include "collectives/algorithms/flows/path_flow.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/forest_candidates.hpp"

namespace collbench {
namespace {

// A rank's steps, beyond one for each block.
constexpr std::int64_t max_segments_in_all = 16384;
// Paths of unequal length need a few rounds to even out.
constexpr std::int64_t rounds_wanted = 8;

Bytes mean_share(const Problem& problem) {
  return divide_up(problem.share_offset(problem.ranks), problem.ranks);
}

Bytes path_segment(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  const Bytes mean = mean_share(problem);
  const Bytes eager = std::max(platform.network_protocol.eager_limit, min_pipeline_segment);
  const Bytes for_equal_blocks = std::clamp(mean / rounds_wanted, min_pipeline_segment, eager);
  // Links idle while the first segment of a block that dominates makes its way to them.
  const Bytes chosen =
      std::max(for_equal_blocks * mean / std::max<Bytes>(1, problem.largest_share()),
               min_pipeline_segment / 2);
  const Bytes least = divide_up(mean, divide_up(max_segments_in_all, problem.ranks));
  return std::max(*parameters.segment > 0 ? *parameters.segment : chosen, least);
}

Segments equal_segments(Bytes block, Bytes at_most, Bytes element_size) {
  return {block, divide_up(block, std::max<Bytes>(1, divide_up(block, at_most))), element_size};
}

}  // namespace

PathFlow::PathFlow(const Request& request)
    : paths_{Topology{request.platform}}, segment_{path_segment(request)} {
  const Problem& problem = request.problem;
  const Bytes largest = problem.largest_share();
  const Segments segments = equal_segments(largest, segment_, problem.element_size);
  segment_ = segments.size();
  rounds_ = segments.count();
  // Unequal blocks leave the rounds partly empty, so more of them must be under way.
  window_ = divide_up(*request.parameters.window * std::max<Bytes>(1, largest),
                      std::max<Bytes>(1, mean_share(problem)));
}

std::vector<std::vector<PathFlow::Hop>> PathFlow::hops_of(const Problem& problem, Rank rank) const {
  const bool runs_to_owner = combines(problem.collective);
  // A block is one step further at the next rank, so both list their messages in the same order.
  std::vector<std::pair<int, Rank>> owners;
  for (Rank owner = 0; owner < problem.ranks; ++owner) {
    owners.emplace_back(paths_.distance(rank, owner) * (runs_to_owner ? -1 : 1), owner);
  }
  std::ranges::sort(owners);
  std::vector<std::vector<Hop>> rounds(rounds_);
  for (const auto& [distance, owner] : owners) {
    Rank from = paths_.before(rank, owner);
    Rank to = paths_.after(rank, owner);
    if (runs_to_owner) {
      std::swap(from, to);
    }
    const Range block{.size = problem.share_size(owner)};
    const Segments segments = equal_segments(block.size, segment_, problem.element_size);
    for (std::int64_t index = 0; index < segments.count(); ++index) {
      const Range part = segments.of(block, index);
      rounds[index * rounds_ / segments.count()].push_back(
          {owner, from, to, part.offset, part.size});
    }
  }
  return rounds;
}

std::string PathFlow::detail() const {
  return fmt::format("segment={} window={}", format_bytes(segment_), window_);
}

}  // namespace collbench
