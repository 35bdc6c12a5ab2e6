#include "collectives/runtime/native/library_variants.hpp"

#include <fmt/core.h>

#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/native.hpp"

namespace collbench {
namespace {

// The library's pipelines do not pipeline until they are given a segment size, so each is listed a
// second time with this one.
constexpr Bytes listed_native_segment = 16 * KiB;

constexpr std::string_view forced_prefix = "native-";

Variant native_variant(Collective collective) {
  return {.collective = collective,
          .family = library_variant_name,
          .kind = VariantKind::library,
          .description = "The MPI library's own choice",
          .make = [](const Problem& problem, const RunContext& context,
                     const Parameters& /*parameters*/) {
            return Prepared{make_native(problem, context.communicator, context.mode)};
          }};
}

Variant native_pair_variant(Collective collective) {
  const bool overlaps = !is_round_trip(collective);
  const Parameters defaults = overlaps ? overlap_defaults : Parameters{};
  return {.collective = collective,
          .family = library_variant_name,
          .kind = VariantKind::library,
          .description = overlaps ? "MPI_Isend, compute, MPI_Wait against MPI_Recv"
                                  : "Half a round trip by MPI_Send and MPI_Recv",
          .defaults = defaults,
          .parameters = defaults,
          .make =
              [](const Problem& problem, const RunContext& context, const Parameters& set) {
                const std::chrono::microseconds compute{set.compute.value_or(0)};
                return Prepared{make_native_pair(problem, context.communicator, compute)};
              },
          .check = [](const Problem& problem, const Platform& /*platform*/,
                      const Parameters& /*set*/) { require_partner(problem); }};
}

Variant native_window_variant(Collective collective) {
  // The schedule that does the same knows what cannot be done.
  const auto check = [](const Problem& problem, const Platform& platform, const Parameters& set) {
    windowed_bandwidth({problem, platform, set});
  };
  return {.collective = collective,
          .family = library_variant_name,
          .kind = VariantKind::library,
          .description = "A window of MPI_Isend and MPI_Irecv, then MPI_Waitall",
          .defaults = bandwidth_defaults,
          .parameters = bandwidth_defaults,
          .make =
              [check](const Problem& problem, const RunContext& context, const Parameters& set) {
                check(problem, context.platform, set);
                return Prepared{make_native_window(problem, context.communicator, *set.window)};
              },
          .check = check};
}

std::string description_of(const ForcedAlgorithm& algorithm) {
  using Origin = ForcedAlgorithm::Origin;
  if (algorithm.origin == Origin::ompi_tuned) {
    return fmt::format("Open MPI's algorithm {}, forced", algorithm.id);
  }
  return algorithm.origin == Origin::mpich ? "One of MPICH's algorithms, forced"
                                           : "One of Open MPI's other components, forced";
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
    require_forcible(algorithm, set.segment.value_or(0), problem, platform);
  };
  return {.collective = algorithm.collective,
          .family = std::string{forced_prefix} + algorithm.name,
          .kind = VariantKind::library_forced,
          .description = description_of(algorithm),
          .defaults = defaults,
          .parameters = defaults,
          .make =
              [algorithm, check](const Problem& problem, const RunContext& context,
                                 const Parameters& set) {
                check(problem, context.platform, set);
                return Prepared{make_forced(algorithm, set.segment.value_or(0),
                                            to_count(set.fanout.value_or(0)), problem,
                                            context.communicator)};
              },
          .check = check,
          .forced = algorithm};
}

}  // namespace

Variant library_variant(Collective collective) {
  if (is_windowed(collective)) {
    return native_window_variant(collective);
  }
  return is_point_to_point(collective) ? native_pair_variant(collective)
                                       : native_variant(collective);
}

std::vector<Variant> forced_variants(Collective collective) {
  std::vector<Variant> variants;
  for (const ForcedAlgorithm& algorithm : forced_algorithms(collective)) {
    variants.push_back(forced_variant(algorithm));
    if (algorithm.takes_segment) {
      variants.emplace_back(forced_variant(algorithm)).parameters.segment = listed_native_segment;
    }
  }
  return variants;
}

bool names_forced_variant(std::string_view name) {
  return name.starts_with(forced_prefix);
}

}  // namespace collbench
