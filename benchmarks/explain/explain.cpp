#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/common/session.hpp"
#include "benchmarks/explain/explanation.hpp"
#include "benchmarks/explain/options.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/schedule/checker/checker.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/testbed/cluster_file.hpp"

namespace collbench {
namespace {

constexpr int default_ranks = 8;
// More is nothing that a person reads or a figure shows.
constexpr std::size_t max_steps = 2'000'000;
// A second or two, and under half a gigabyte.
constexpr std::size_t max_checked_pieces = 5'000'000;

Platform platform_of(const ExplainOptions& options) {
  Platform platform = nominal_platform(options.ranks.value_or(default_ranks));
  if (!options.platform.empty()) {
    platform = read_platform(options.platform, options.ranks);
  } else if (!options.cluster.empty()) {
    Cluster cluster = load_cluster(options.cluster);
    cluster.ranks = options.ranks.value_or(cluster.ranks);
    platform = simulated_platform(cluster);
  }
  return options.speeds.empty() ? platform : with_speeds(platform, parse_speeds(options.speeds));
}

NetworkOrigin origin_of(const ExplainOptions& options) {
  if (!options.platform.empty()) {
    return NetworkOrigin::file;
  }
  return options.cluster.empty() ? NetworkOrigin::nominal : NetworkOrigin::cluster;
}

Problem problem_of(const ExplainOptions& options, int ranks) {
  check_root(options.root, ranks);
  Problem problem{.collective = parse_collective(options.collective),
                  .ranks = ranks,
                  .root = options.root,
                  .bytes = one_size(options.size, std::nullopt)};
  if (!has_size(problem.collective)) {
    problem.bytes = 0;
  }
  if (combines(problem.collective)) {
    problem.element_size = problem.bytes % sizeof(float) == 0 ? sizeof(float) : 1;
    problem.commutative = !options.noncommutative;
  }
  if (is_irregular(problem.collective)) {
    const Pattern pattern{
        options.pattern.empty() ? default_pattern(problem.collective) : options.pattern, ranks,
        options.seed};
    problem.bytes = one_size(options.size, pattern.own_size());
    set_counts(problem, pattern.counts_for(problem));
  }
  return problem;
}

Plan plan_of(const std::string& variant, const Problem& problem, const Platform& platform) {
  // Forced variants are known only once MPI has started.
  if (names_forced_variant(variant) ||
      find_variant(problem.collective, variant).kind == VariantKind::library) {
    throw InputError(fmt::format("{} is the MPI library's own, so it has no schedule", variant));
  }
  const std::vector<std::string> words = split(variant, ':');
  if (!find_variant(problem.collective, variant).planner) {
    throw InputError(
        fmt::format("{} has no schedule of its own; `collbench run` shows what it does", variant));
  }
  const Algorithm& algorithm = find_algorithm(problem.collective, words[0]);
  try {
    return algorithm.planner(
        {problem, platform,
         parse_parameters(algorithm.name, algorithm.defaults, {words.begin() + 1, words.end()})});
  } catch (const Unsupported& why) {
    throw InputError(fmt::format("{} cannot serve this call: {}", variant, why.what()));
  }
}

// Returns why the check was given up, if it was.
std::string try_to_check(const Problem& problem, const std::vector<Schedule>& schedules) {
  try {
    if (const auto fault = find_fault(problem, schedules, max_checked_pieces)) {
      throw std::logic_error("the schedule is faulty: " + *fault);
    }
    return "";
  } catch (const Unsupported& why) {
    return fmt::format("{} (over {})", why.what(), max_checked_pieces);
  }
}

}  // namespace

int execute(const ExplainOptions& options) {
  Explanation explanation{.variant = options.variant, .platform = platform_of(options)};
  const Platform& platform = explanation.platform;
  const Problem& problem = explanation.problem = problem_of(options, platform.ranks());
  const Plan plan = plan_of(options.variant, problem, platform);
  std::optional<std::vector<Schedule>> schedules = schedules_within(max_steps, plan, problem);
  if (!schedules) {
    throw InputError(fmt::format("the schedule has over {} steps; use fewer ranks", max_steps));
  }
  explanation.why_unchecked = try_to_check(problem, *schedules);
  explanation.detail = plan.detail;
  explanation.prediction = predict(*schedules, platform, {.record_messages = true});
  if (platform.fits_a_tree) {
    explanation.bound = lower_bound(problem, platform);
  }
  explanation.network =
      with_loads(view_of(platform, origin_of(options)), explanation.prediction.messages);
  explanation.schedules = std::move(*schedules);
  if (is_output_rank()) {
    fmt::print("{}", options.json ? as_json(explanation) : as_text(explanation));
  }
  return 0;
}

}  // namespace collbench
