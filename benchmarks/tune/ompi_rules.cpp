// A file for coll_tuned_dynamic_rules_filename.

#include <fmt/core.h>

#include "benchmarks/tune/library_rules.hpp"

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

LibraryRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                               const std::vector<Variant>& forced, bool allows_hazards) {
  LibraryRules rules;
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
    rules.collectives.push_back(collective);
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
      warnings, rules.collectives.size(), rules.text);
  return rules;
}

}  // namespace collbench
