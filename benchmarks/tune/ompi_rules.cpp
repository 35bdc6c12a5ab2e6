#include "benchmarks/tune/ompi_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/tune/rules.hpp"

namespace collbench {
namespace {

// How Open MPI looks a rule up.
enum class RuleKey { block_size, total_size, none };

struct RuledCollective {
  int id;
  Collective collective;
  RuleKey key;
};

// By Open MPI's numbers. A collective that is not here is not exported.
constexpr RuledCollective ruled[] = {{0, Collective::allgather, RuleKey::total_size},
                                     {2, Collective::allreduce, RuleKey::block_size},
                                     {3, Collective::alltoall, RuleKey::total_size},
                                     {4, Collective::alltoallv, RuleKey::none},
                                     {6, Collective::barrier, RuleKey::none},
                                     {7, Collective::bcast, RuleKey::block_size},
                                     {9, Collective::gather, RuleKey::none},
                                     {11, Collective::reduce, RuleKey::block_size},
                                     {15, Collective::scatter, RuleKey::none}};
constexpr double min_mean_gain = 1.03;

struct SizeRange {
  Bytes from = 0;
  // Null for Open MPI's own choice.
  const Variant* variant = nullptr;
};

// What the algorithm has when it is forced. In a rule, 0 would mean a single chain, and Open MPI 6
// would take it as a radix and hang. Its radix-k bruck has the number of the earlier bruck.
int default_fanout(Collective collective, const std::string& name) {
  if (collective == Collective::allgather && name == "bruck") {
    return 2;
  }
  const bool reads_it = name == "chain" || name == "bruck-k-fanout" ||
                        (collective == Collective::reduce && name == "knomial");
  return reads_it ? 4 : 0;
}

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
      const bool is_known = times.contains(name) && times.contains(native_name);
      gain *= is_known ? std::pow(times.at(native_name) / times.at(name), 1.0 / cells.size()) : 0;
    }
    if (gain > best_gain && (allows_hazards || hazard_of(*variant).empty())) {
      best = variant;
      best_gain = gain;
    }
  }
  return best;
}

std::vector<SizeRange> size_ranges_of(Collective collective, const std::vector<Series>& all_series,
                                      const std::vector<Variant>& forced, bool allows_hazards) {
  std::vector<const Variant*> variants;
  for (const Variant& variant : forced) {
    if (variant.collective == collective) {
      variants.push_back(&variant);
    }
  }
  std::map<Bytes, std::vector<const TunedCell*>> by_size;
  for (const Series& series : all_series) {
    for (const TunedCell& tuned : series.cells) {
      if (series.scope.collective == collective) {
        by_size[has_one_ompi_rule(collective) ? 0 : tuned.size].push_back(&tuned);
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
  if (previous && reach_up(*previous) && !has_one_ompi_rule(collective)) {
    add({*reach_up(*previous)});
  }
  return size_ranges;
}

std::string format_rule(Bytes from, const Variant* variant) {
  if (variant == nullptr) {
    return fmt::format("{} 0 0 0\n", from);
  }
  const ForcedAlgorithm& algorithm = *variant->forced;
  const std::int64_t fanout = variant->parameters.fanout.value_or(0);
  return fmt::format("{} {} {} {} # {}\n", from, algorithm.id,
                     fanout == 0 ? default_fanout(algorithm.collective, algorithm.name) : fanout,
                     variant->parameters.segment.value_or(0), variant->name());
}

// A block governs all communicators from its size up, and the first also the smaller ones.
std::string default_block(int ranks) {
  return fmt::format("{} # ranks\n1\n0 0 0 0\n", ranks);
}

}  // namespace

bool has_one_ompi_rule(Collective collective) {
  const auto* const found = std::ranges::find(ruled, collective, &RuledCollective::collective);
  return found != std::end(ruled) && found->key == RuleKey::none;
}

std::string hazard_of(const Variant& forced) {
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

OmpiRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                            const std::vector<Variant>& forced, bool allows_hazards) {
  OmpiRules rules;
  int collectives = 0;
  for (const auto& [id, collective, key] : ruled) {
    for (const auto& [from, variant] : size_ranges_of(collective, all_series, forced, true)) {
      if (const std::string hazard = variant != nullptr ? hazard_of(*variant) : "";
          !hazard.empty()) {
        rules.hazards.insert(
            fmt::format("{} by {} {}", name_of(collective), variant->name(), hazard));
      }
    }
    const std::vector<SizeRange> size_ranges =
        size_ranges_of(collective, all_series, forced, allows_hazards);
    if (ranks == 1 || (size_ranges.size() == 1 && size_ranges[0].variant == nullptr)) {
      continue;
    }
    ++collectives;
    rules.text += fmt::format("{} # {}\n3 # blocks\n{}{} # ranks\n{}\n", id, name_of(collective),
                              default_block(1), ranks, size_ranges.size());
    for (const auto& [from, variant] : size_ranges) {
      rules.text += format_rule(key == RuleKey::total_size ? from * ranks : from, variant);
    }
    rules.text += default_block(ranks + 1);
  }
  std::string warnings;
  for (const std::string& hazard : rules.hazards) {
    warnings += allows_hazards ? fmt::format("# Unsafe: {}.\n", hazard) : "";
  }
  rules.text = fmt::format(
      "# Open MPI rules from collbench tune. A rule is: bytes algorithm fanout segment.\n"
      "{}{} # collectives\n{}",
      warnings, collectives, rules.text);
  return rules;
}

}  // namespace collbench
