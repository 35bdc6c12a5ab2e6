#include "benchmarks/tune/ompi_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/tune/rules.hpp"
#include "collectives/algorithms/parameters.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

// By Open MPI's numbers. It has no rules for gatherv.
constexpr std::pair<int, Collective> ruled[] = {
    {0, Collective::allgather}, {2, Collective::allreduce}, {3, Collective::alltoall},
    {4, Collective::alltoallv}, {6, Collective::barrier},   {7, Collective::bcast},
    {9, Collective::gather},    {11, Collective::reduce},   {15, Collective::scatter}};
constexpr double min_mean_gain = 1.03;

struct Stretch {
  Bytes from = 0;
  std::string variant = "native";
};

// The algorithm's own name, and its parameters.
std::pair<std::string, Parameters> parts_of(const std::string& variant) {
  const std::vector<std::string> words = split(variant, ':');
  return {words[0].substr(std::string_view{"native-"}.size()),
          parse_parameters(variant, {.segment = 0, .fanout = 0}, {words.begin() + 1, words.end()})};
}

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
std::string best_forced(Collective collective, const std::vector<const Finding*>& cells,
                        bool allows_hazards) {
  std::set<std::string> names;
  for (const Finding* cell : cells) {
    std::ranges::copy_if(cell->beat_native, std::inserter(names, names.end()), is_forced);
  }
  std::string best = "native";
  double best_gain = min_mean_gain;
  for (const std::string& name : names) {
    double gain = 1;
    for (const Finding* cell : cells) {
      const Timings& times = cell->timings;
      const bool is_known = times.contains(name) && times.contains("native");
      gain *= is_known ? std::pow(times.at("native") / times.at(name), 1.0 / cells.size()) : 0;
    }
    if (gain > best_gain && (allows_hazards || hazard_of(collective, name).empty())) {
      best = name;
      best_gain = gain;
    }
  }
  return best;
}

std::vector<Stretch> stretches_of(Collective collective, const std::vector<Series>& all_series,
                                  bool allows_hazards) {
  std::map<Bytes, std::vector<const Finding*>> by_size;
  for (const Series& series : all_series) {
    for (const Finding& finding : series.findings) {
      if (series.scope.collective == collective) {
        by_size[has_one_ompi_rule(collective) ? 0 : finding.size].push_back(&finding);
      }
    }
  }
  std::vector<Stretch> stretches{{}};
  const auto add = [&](const Stretch& stretch) {
    if (stretch.from == 0) {
      stretches[0] = stretch;
    } else if (stretch.variant != stretches.back().variant) {
      stretches.push_back(stretch);
    }
  };
  std::optional<Bytes> previous;
  for (const auto& [size, cells] : by_size) {
    add({previous ? midway(*previous, size) : reach_down(size),
         best_forced(collective, cells, allows_hazards)});
    previous = size;
  }
  if (previous && reach_up(*previous) && !has_one_ompi_rule(collective)) {
    add({*reach_up(*previous)});
  }
  return stretches;
}

std::string format_stretch(Collective collective, const Stretch& stretch,
                           const std::vector<ForcedAlgorithm>& known) {
  const auto algorithm = std::ranges::find_if(known, [&](const ForcedAlgorithm& one) {
    return one.collective == collective && "native-" + one.name == split(stretch.variant, ':')[0];
  });
  if (algorithm == known.end()) {
    return fmt::format("{} 0 0 0\n", stretch.from);
  }
  const auto [name, set] = parts_of(stretch.variant);
  const auto fanout = set.fanout == 0 ? default_fanout(collective, name) : *set.fanout;
  return fmt::format("{} {} {} {} # {}\n", stretch.from, algorithm->id, fanout, *set.segment,
                     stretch.variant);
}

// A block governs all communicators from its size up, and the first also the smaller ones.
std::string fence(int ranks) {
  return fmt::format("{} # ranks\n1\n0 0 0 0\n", ranks);
}

}  // namespace

bool has_one_ompi_rule(Collective collective) {
  using enum Collective;
  return collective == gather || collective == scatter || collective == alltoallv ||
         collective == barrier;
}

std::string hazard_of(Collective collective, const std::string& variant) {
  const auto [name, set] = parts_of(variant);
  if (combines(collective)) {
    return keeps_rank_order({collective, name})
               ? ""
               : "gives wrong results for a non-commutative operation";
  }
  if (name == "modified_bruck") {
    return "crashes or gives wrong data if the send and receive datatypes differ";
  }
  // These cut the message by elements, which each rank counts in its own datatype.
  if (set.segment > 0 || name == "split_binary_tree" || name.starts_with("scatter_allgather")) {
    return "aborts with MPI_ERR_TRUNCATE or hangs if ranks describe the data by different "
           "datatypes";
  }
  return "";
}

OmpiRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                            const std::vector<ForcedAlgorithm>& known, bool allows_hazards) {
  OmpiRules rules;
  int collectives = 0;
  for (const auto& [id, collective] : ruled) {
    for (const auto& [from, variant] : stretches_of(collective, all_series, true)) {
      if (const std::string hazard = is_forced(variant) ? hazard_of(collective, variant) : "";
          !hazard.empty()) {
        rules.hazards.insert(fmt::format("{} by {} {}", name_of(collective), variant, hazard));
      }
    }
    const std::vector<Stretch> stretches = stretches_of(collective, all_series, allows_hazards);
    if (ranks == 1 || (stretches.size() == 1 && stretches[0].variant == "native")) {
      continue;
    }
    ++collectives;
    rules.text += fmt::format("{} # {}\n3 # blocks\n{}{} # ranks\n{}\n", id, name_of(collective),
                              fence(1), ranks, stretches.size());
    // Open MPI looks these two up by the size of all blocks together.
    const bool by_total = collective == Collective::allgather || collective == Collective::alltoall;
    for (const auto& [from, variant] : stretches) {
      rules.text += format_stretch(collective, {by_total ? from * ranks : from, variant}, known);
    }
    rules.text += fence(ranks + 1);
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
