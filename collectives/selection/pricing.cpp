#include "collectives/selection/pricing.hpp"

#include <algorithm>

#include "collectives/algorithms/trees/forest_candidates.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/model/platform/sample.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_steps = 100'000;
constexpr int max_ranks = 64;
// At most, on average over the ranks of a paced allreduce. A plan past max_steps gets no price.
constexpr int steps_per_segment = 8;
// A message that takes this many times as long as an empty one is all rate.
constexpr int long_message_factor = 500;
constexpr Bytes shortest_cut = 256 * KiB;

Bytes long_enough(const Platform& platform) {
  const Topology topology{platform};
  const LinkId slowest = topology.slowest_link();
  const RankSpeed& speed = platform[topology.first_rank_below(slowest)];
  const Time empty_message = speed.send_overhead + 2 * speed.latency + speed.receive_overhead;
  return std::max(shortest_cut,
                  topology[slowest].rate.bytes_in(long_message_factor * empty_message));
}

std::optional<Prediction> predict_variant(const Variant& variant,
                                          const ScaledDownProblem& scaled_down) {
  const auto& [problem, platform] = scaled_down;
  if (variant.planner == nullptr) {
    return std::nullopt;
  }
  try {
    const Plan plan = variant.planner({problem, platform, variant.parameters});
    const auto schedules = schedules_within(max_steps, plan, problem);
    return schedules ? std::optional{predict(*schedules, platform)} : std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace

ScaledDownProblem scale_down(Problem problem, const Platform& platform) {
  if (is_irregular(problem.collective)) {
    return {problem, platform};
  }
  const Bytes affordable =
      max_steps / (steps_per_segment * std::min(problem.ranks, max_ranks)) * min_pipeline_segment;
  const Bytes elements =
      divide_up(std::min(long_enough(platform), affordable), problem.element_size);
  problem.bytes = std::min(problem.bytes, elements * problem.element_size);
  if (problem.ranks <= max_ranks) {
    return {problem, platform};
  }
  PlatformSample sample = sample_of(platform, problem.root, max_ranks);
  problem.ranks = sample.platform.ranks();
  problem.root = sample.root;
  return {problem, std::move(sample.platform)};
}

std::optional<Time> price(const Variant& variant, const ScaledDownProblem& scaled_down) {
  const std::optional<Prediction> prediction = predict_variant(variant, scaled_down);
  return prediction ? std::optional{prediction->finish} : std::nullopt;
}

std::vector<PricedVariant> rank_by_price(const std::vector<std::string>& names,
                                         const ScaledDownProblem& scaled_down) {
  std::vector<PricedVariant> priced;
  for (const std::string& name : names) {
    Variant variant = find_variant(scaled_down.problem.collective, name);
    if (const std::optional<Prediction> prediction = predict_variant(variant, scaled_down)) {
      priced.push_back({std::move(variant), prediction->finish, prediction->overflows_a_queue});
    }
  }
  std::ranges::stable_sort(priced, {}, &PricedVariant::time);
  return priced;
}

}  // namespace collbench
