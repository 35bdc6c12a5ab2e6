#include "collectives/runtime/variant.hpp"

#include <fmt/core.h>

#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/runtime/execution.hpp"
#include "collectives/runtime/forced.hpp"
#include "collectives/runtime/native.hpp"
#include "collectives/runtime/selection/automatic.hpp"
#include "collectives/runtime/shared/board.hpp"
#include "collectives/runtime/shared/variants.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

// Open MPI's pipelines do not pipeline until they are given a segment size, so each is listed a
// second time with this one.
constexpr Bytes listed_native_segment = 16 * KiB;

Variant schedule_variant(const Algorithm& algorithm) {
  return {.collective = algorithm.collective,
          .family = algorithm.name,
          .description = algorithm.description,
          .needs = algorithm.needs,
          .can_be_throttled = true,
          .defaults = algorithm.defaults,
          .parameters = algorithm.defaults,
          .make =
              [planner = algorithm.planner](const Problem& problem, const Site& site,
                                            const Parameters& parameters) {
                Plan plan = planner({problem, site.platform, parameters});
                auto schedule = std::make_shared<const CompiledSchedule>(
                    schedule_of(plan, problem, site.communicator.rank()), site.communicator,
                    problem.element_size);
                return Prepared{
                    .runnable = std::make_unique<Execution>(schedule, site.scratch, site.throttle),
                    .plan = plan,
                    .compiled = schedule,
                    .detail = plan.detail};
              },
          .planner = algorithm.planner};
}

Variant native_variant(Collective collective) {
  return {.collective = collective,
          .family = "native",
          .description = "The MPI library's own choice",
          .make = [](const Problem& problem, const Site& site, const Parameters& /*parameters*/) {
            return Prepared{make_native(problem, site.communicator)};
          }};
}

Variant native_pair_variant(Collective collective) {
  const bool overlaps = collective == Collective::overlap;
  const Parameters defaults = overlaps ? overlap_defaults : Parameters{};
  return {.collective = collective,
          .family = "native",
          .description = overlaps ? "MPI_Isend, compute, MPI_Wait against MPI_Recv"
                                  : "Half a round trip by MPI_Send and MPI_Recv",
          .defaults = defaults,
          .parameters = defaults,
          .make =
              [](const Problem& problem, const Site& site, const Parameters& set) {
                const std::chrono::microseconds compute{set.compute.value_or(0)};
                return Prepared{make_native_pair(problem, site.communicator, compute)};
              },
          .check = [](const Problem& problem, const Platform& /*platform*/,
                      const Parameters& /*set*/) { require_partner(problem); }};
}

Variant forced_variant(const ForcedAlgorithm& algorithm) {
  Parameters defaults;
  if (algorithm.takes_segment) {
    defaults.segment = 0;
  }
  if (algorithm.takes_fanout) {
    defaults.fanout = 0;
  }
  const auto check = [algorithm](const Problem& problem, const Platform& platform,
                                 const Parameters& set) {
    require_forcible(algorithm, set.segment.value_or(0), problem, platform.nodes() > 1);
  };
  return {.collective = algorithm.collective,
          .family = "native-" + algorithm.name,
          .description = fmt::format("Open MPI's algorithm {}, forced", algorithm.id),
          .defaults = defaults,
          .parameters = defaults,
          .make =
              [algorithm, check](const Problem& problem, const Site& site, const Parameters& set) {
                check(problem, site.platform, set);
                return Prepared{make_forced(algorithm, set.segment.value_or(0),
                                            to_count(set.fanout.value_or(0)), problem,
                                            site.communicator)};
              },
          .check = check};
}

void require_small_elements(const Problem& problem) {
  if (combines(problem.collective) && problem.element_size > Board::largest_note) {
    throw Unsupported("an element is too large for the shared ring");
  }
}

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

std::shared_ptr<const Traffic> exchange_counts(const Traffic& known, const Communicator& ranks) {
  std::vector<Transfer> row;
  for (const Block& block : known.sent_by(ranks.rank())) {
    row.push_back({ranks.rank(), block.peer, block.size});
  }
  return std::make_shared<Traffic>(ranks.size(), ranks.join_lists(row));
}

}  // namespace

bool Variant::serves(const Problem& problem, const Platform& platform) const {
  try {
    if (planner != nullptr) {
      planner({problem, platform, parameters});
    } else if (check) {
      check(problem, platform, parameters);
    }
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

Prepared Variant::prepare(const Problem& problem, const Site& site) const {
  if (site.throttle && !can_be_throttled) {
    throw Unsupported("--speeds cannot slow its messages; use `collbench lab` to compare with it");
  }
  if (!needs.all_counts || !has_traffic(collective)) {
    return make(problem, site, parameters);
  }
  Problem informed = problem;
  informed.traffic = exchange_counts(*problem.traffic, site.communicator);
  return make(informed, site, parameters);
}

std::vector<Variant> variants_of(Collective collective) {
  // Between two ranks the variants are different experiments, with nothing for `auto` to choose.
  std::vector<Variant> variants =
      is_point_to_point(collective)
          ? std::vector{native_pair_variant(collective)}
          : std::vector{native_variant(collective), automatic_variant(collective)};
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective == collective) {
      variants.push_back(schedule_variant(algorithm));
    }
  }
  for (Variant& variant :
       is_in_library(collective) ? shared_variants(collective) : std::vector<Variant>{}) {
    variant.check = variant.family == "shared" ? require_one_node : require_two_levels;
    variants.push_back(std::move(variant));
  }
  for (const ForcedAlgorithm& algorithm : forced_algorithms(collective)) {
    variants.push_back(forced_variant(algorithm));
    if (algorithm.takes_segment) {
      variants.emplace_back(forced_variant(algorithm)).parameters.segment = listed_native_segment;
    }
  }
  return variants;
}

}  // namespace collbench
