#include "benchmarks/commands/tuning/ompi_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/commands/tuning/rules.hpp"
#include "collectives/algorithms/parameters.hpp"
#include "collectives/schedule/text.hpp"

namespace collbench {
namespace {

// By Open MPI's numbers. It has no rules for gatherv.
constexpr std::pair<int, Collective> ruled[] = {
    {0, Collective::allgather}, {2, Collective::allreduce}, {3, Collective::alltoall},
    {4, Collective::alltoallv}, {6, Collective::barrier},   {7, Collective::bcast},
    {9, Collective::gather},    {11, Collective::reduce},   {15, Collective::scatter}};
// What a forced chain was measured with; a rule's 0 would mean a single chain.
constexpr int default_chain_fanout = 4;
constexpr double least_mean_gain = 1.03;

struct Stretch {
  Bytes from = 0;
  std::string variant = "native";
};

// In geometric mean, of those that were measured in all the cells and clearly won in one.
std::string best_forced(const std::vector<const Finding*>& cells) {
  std::set<std::string> names;
  for (const Finding* cell : cells) {
    std::ranges::copy_if(cell->beat_native, std::inserter(names, names.end()), is_forced);
  }
  std::string best = "native";
  double best_gain = least_mean_gain;
  for (const std::string& name : names) {
    double gain = 1;
    for (const Finding* cell : cells) {
      const Timings& times = cell->timings;
      const bool is_known = times.contains(name) && times.contains("native");
      gain *= is_known ? std::pow(times.at("native") / times.at(name), 1.0 / cells.size()) : 0;
    }
    if (gain > best_gain) {
      best = name;
      best_gain = gain;
    }
  }
  return best;
}

std::vector<Stretch> stretches_of(Collective collective, const std::vector<Series>& all_series) {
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
    add({previous ? midway(*previous, size) : reach_down(size), best_forced(cells)});
    previous = size;
  }
  if (previous && reach_up(*previous) && !has_one_ompi_rule(collective)) {
    add({*reach_up(*previous)});
  }
  return stretches;
}

void add_stretch(OmpiRules& rules, Collective collective, const Stretch& stretch,
                 const std::vector<ForcedAlgorithm>& known) {
  std::vector<std::string> settings = split(stretch.variant, ':');
  const auto algorithm = std::ranges::find_if(known, [&](const ForcedAlgorithm& one) {
    return one.collective == collective && "native-" + one.name == settings[0];
  });
  if (algorithm == known.end()) {
    rules.text += fmt::format("{} 0 0 0\n", stretch.from);
    return;
  }
  settings.erase(settings.begin());
  const Parameters set = parse_parameters(stretch.variant, {.segment = 0, .fanout = 0}, settings);
  const auto fanout =
      algorithm->takes_fanout && set.fanout == 0 ? default_chain_fanout : *set.fanout;
  rules.text += fmt::format("{} {} {} {} # {}\n", stretch.from, algorithm->id, fanout, *set.segment,
                            stretch.variant);
  rules.needs_commutative |= combines(collective) && !keeps_rank_order(*algorithm);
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

OmpiRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                            const std::vector<ForcedAlgorithm>& known) {
  OmpiRules rules;
  int collectives = 0;
  for (const auto& [id, collective] : ruled) {
    const std::vector<Stretch> stretches = stretches_of(collective, all_series);
    if (ranks == 1 || (stretches.size() == 1 && stretches[0].variant == "native")) {
      continue;
    }
    ++collectives;
    rules.text += fmt::format("{} # {}\n3 # blocks\n{}{} # ranks\n{}\n", id, name_of(collective),
                              fence(1), ranks, stretches.size());
    // Open MPI looks these two up by the size of all blocks together.
    const bool by_total = collective == Collective::allgather || collective == Collective::alltoall;
    for (const auto& [from, variant] : stretches) {
      add_stretch(rules, collective, {by_total ? from * ranks : from, variant}, known);
    }
    rules.text += fence(ranks + 1);
  }
  rules.text = fmt::format(
      "# Open MPI rules from collbench tune. A rule is: bytes algorithm fanout segment.\n"
      "{}{} # collectives\n{}",
      rules.needs_commutative ? "# Not for programs with non-commutative reductions.\n" : "",
      collectives, rules.text);
  return rules;
}

}  // namespace collbench
