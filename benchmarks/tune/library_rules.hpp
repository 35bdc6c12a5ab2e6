#pragma once

#include "benchmarks/tune/tuned_cell.hpp"
#include "collectives/runtime/variant.hpp"

// What the rules files of Open MPI and of MPICH have in common.
namespace collbench {

struct LibraryRules {
  std::string text;
  // Of the fastest algorithms, each that breaks some legal programs, and how.
  std::set<std::string> hazards;
  // Those that have a rule.
  std::vector<Collective> collectives;
};

struct SizeRange {
  Bytes from = 0;
  // Null for the library's own choice.
  const Variant* variant = nullptr;
};

// A library's rules know neither root nor pattern, and some collectives get one for all sizes:
// Open MPI's gather and scatter can hang under rules by size. So each rule names the forced
// algorithm that did best over all the cells that it will govern.
bool has_one_library_rule(Collective collective);

// Whether a rules file can name this forced variant at all.
bool can_have_rule(const Variant& forced);
// How a rule for it would break a legal program. Empty if it would not.
std::string hazard_of(const Variant& forced);

// Ascending from 0. `forced` are the forced variants that took part.
std::vector<SizeRange> size_ranges_of(Collective collective, const std::vector<Series>& all_series,
                                      const std::vector<Variant>& forced, bool allows_hazards);

// Both are for communicators of exactly this many ranks.
LibraryRules format_ompi_rules(const std::vector<Series>& all_series, int ranks,
                               const std::vector<Variant>& forced, bool allows_hazards);
// MPICH's file takes the place of all its choices, so it starts from `built_in`.
LibraryRules format_mpich_rules(const std::vector<Series>& all_series, int ranks,
                                const std::vector<Variant>& forced, const std::string& built_in);

}  // namespace collbench
