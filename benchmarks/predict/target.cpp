#include "benchmarks/predict/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/link_loads.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/model/platform/scaling.hpp"
#include "collectives/selection/tuning.hpp"
#include "harness/testbed/cluster_file.hpp"

namespace collbench {
namespace {

Target as_given(const PredictCommandOptions& options) {
  if (!options.sweep.platform.empty()) {
    return {read_platform(options.sweep.platform)};
  }
  if (options.cluster.empty() && !options.sweep.tuning.empty()) {
    return {read_tuning(options.sweep.tuning).platform};
  }
  if (options.cluster.empty()) {
    throw InputError("predict needs --platform FILE from `collbench calibrate`, or --cluster NAME");
  }
  const Cluster cluster = load_cluster(options.cluster);
  Target target{simulated_platform(cluster), cluster.name};
  target.platform.port_queue = std::ranges::min(cluster.port_queue);
  return target;
}

std::string label_of(const Target& given, const Scaling& scaling) {
  std::vector<std::string> parts{given.label};
  if (scaling.latency_factor != 1) {
    parts.push_back(fmt::format("latency x{}", scaling.latency_factor));
  }
  if (scaling.rate_factor != 1) {
    parts.push_back(fmt::format("rate x{}", scaling.rate_factor));
  }
  std::erase(parts, "");
  return join(parts, " ");
}

}  // namespace

std::vector<Target> targets_of(const PredictCommandOptions& options,
                               const std::vector<int>& ranks) {
  // NaN passes the command line's check of a range.
  const ScalingOptions& factors = options.scaling;
  if (std::isnan(factors.latency_factor + factors.rate_factor + factors.compute_factor)) {
    throw InputError("--latency-factor, --rate-factor and --compute-factor take numbers");
  }
  const Target given = as_given(options);
  std::vector<Target> targets;
  for (const int count : ranks.empty() ? std::vector{given.platform.ranks()} : ranks) {
    if (std::ranges::count(ranks, count) > 1) {
      throw InputError(fmt::format("--ranks gives {} twice", count));
    }
    const Scaling scaling{count, options.scaling.ranks_per_node, options.scaling.latency_factor,
                          options.scaling.rate_factor};
    const std::string beyond = join(extrapolations(given.platform, scaling), "; ");
    targets.push_back({scaled(given.platform, scaling), label_of(given, scaling),
                       beyond.empty() ? "" : "extrapolated: " + beyond});
  }
  return targets;
}

std::optional<double> reported_bound_us(const Problem& problem, const Platform& platform) {
  if (platform.nodes() == 1 || !platform.fits_a_tree) {
    return std::nullopt;
  }
  return to_us(reported_time(problem.collective, {}, lower_bound(problem, platform)));
}

std::optional<double> reported_bound_us(const std::vector<Group>& groups,
                                        const Platform& platform) {
  std::optional<double> longest;
  for (const auto& [problem, members] : groups) {
    longest = std::max(longest, reported_bound_us(problem, platform.subset(members)));
  }
  if (!longest) {
    return std::nullopt;
  }
  const Time together = link_bound(groups, Topology{platform});
  return std::max(*longest, to_us(reported_time(groups[0].problem.collective, {}, together)));
}

}  // namespace collbench
