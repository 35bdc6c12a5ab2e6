#pragma once

#include "benchmarks/tune/tuned_cell.hpp"
#include "collectives/runtime/variant.hpp"

namespace collbench {

struct OmpiRules {
  // For coll_tuned_dynamic_rules_filename.
  std::string text;
  // Of the fastest algorithms, each that breaks some legal programs, and how.
  std::set<std::string> hazards;
};

// Open MPI's rules know neither root nor pattern, and some collectives get one for all sizes:
// its gather and scatter can hang under rules by size. So each rule names the forced algorithm
// that did best over all the cells that it will govern.
bool has_one_ompi_rule(Collective collective);

// How a rule for this forced variant would break a legal program. Empty if it would not.
std::string hazard_of(const Variant& forced);

// For communicators of exactly this many ranks. `forced` are the forced variants that took part.
OmpiRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                            const std::vector<Variant>& forced, bool allows_hazards);

}  // namespace collbench
