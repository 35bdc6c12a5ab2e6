#include "benchmarks/tune/library_rules.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/tune/rules.hpp"

namespace collbench {
namespace {

constexpr double min_mean_gain = 1.03;

// In geometric mean, of those that were measured in all the cells and clearly won in one.
const Variant* best_forced(const std::vector<const Variant*>& variants,
                           const std::vector<const TunedCell*>& cells, bool allows_hazards) {
  const Variant* best = nullptr;
  double best_gain = min_mean_gain;
  for (const Variant* variant : variants) {
    const std::string name = variant->name();
    if (std::ranges::none_of(
            cells, [&](const TunedCell* cell) { return cell->beat_native.contains(name); })) {
      continue;
    }
    double gain = 1;
    for (const TunedCell* cell : cells) {
      const Timings& times = cell->timings;
      const bool is_known = times.contains(name) && times.contains(library_variant_name);
      gain *= is_known
                  ? std::pow(times.at(library_variant_name) / times.at(name), 1.0 / cells.size())
                  : 0;
    }
    if (gain > best_gain && (allows_hazards || hazard_of(*variant).empty())) {
      best = variant;
      best_gain = gain;
    }
  }
  return best;
}

}  // namespace

bool has_one_library_rule(Collective collective) {
  return collective == Collective::alltoallv || collective == Collective::barrier ||
         collective == Collective::gather || collective == Collective::scatter;
}

bool can_have_rule(const Variant& forced) {
  return forced.forced->origin != ForcedAlgorithm::Origin::ompi_component &&
         !forced.forced->name.starts_with("tsp_");
}

std::string hazard_of(const Variant& forced) {
  // Its rules can ask about the operation, and its algorithms cut messages by bytes.
  if (forced.forced->origin == ForcedAlgorithm::Origin::mpich) {
    return "";
  }
  const std::string& name = forced.forced->name;
  if (combines(forced.collective)) {
    return keeps_rank_order(*forced.forced) ? ""
                                            : "gives wrong results for a non-commutative operation";
  }
  if (name == "modified_bruck") {
    return "crashes or gives wrong data if the send and receive datatypes differ";
  }
  // These cut the message by elements, which each rank counts in its own datatype.
  if (forced.parameters.segment > 0 || name == "split_binary_tree" ||
      name.starts_with("scatter_allgather")) {
    return "aborts with MPI_ERR_TRUNCATE or hangs if ranks describe the data by different "
           "datatypes";
  }
  return "";
}

std::vector<SizeRange> size_ranges_of(Collective collective, const std::vector<Series>& all_series,
                                      const std::vector<Variant>& forced, bool allows_hazards) {
  std::vector<const Variant*> variants;
  for (const Variant& variant : forced) {
    if (variant.collective == collective && can_have_rule(variant)) {
      variants.push_back(&variant);
    }
  }
  std::map<Bytes, std::vector<const TunedCell*>> by_size;
  for (const Series& series : all_series) {
    for (const TunedCell& tuned : series.cells) {
      if (series.scope.collective == collective) {
        by_size[has_one_library_rule(collective) ? 0 : tuned.size].push_back(&tuned);
      }
    }
  }
  std::vector<SizeRange> size_ranges{{}};
  const auto add = [&](const SizeRange& range) {
    if (range.from == 0) {
      size_ranges[0] = range;
    } else if (range.variant != size_ranges.back().variant) {
      size_ranges.push_back(range);
    }
  };
  std::optional<Bytes> previous;
  for (const auto& [size, cells] : by_size) {
    add({previous ? midway(*previous, size) : reach_down(size),
         best_forced(variants, cells, allows_hazards)});
    previous = size;
  }
  if (previous && reach_up(*previous) && !has_one_library_rule(collective)) {
    add({*reach_up(*previous)});
  }
  return size_ranges;
}

}  // namespace collbench
