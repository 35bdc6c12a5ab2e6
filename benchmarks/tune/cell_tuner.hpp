#pragma once

#include "benchmarks/tune/shortlist.hpp"
#include "benchmarks/tune/tuning_session.hpp"

// Each function is collective, and measures only what fits into the time that it is given.
namespace collbench {

struct Assignment {
  Problem problem;
  std::vector<Candidate> candidates;
  // At the next smaller size; may be null.
  const Finding* previous = nullptr;
  Time bound{};
  // What the cell should take, and what it may at most, its later check included.
  Time fair_share{};
  Time limit{};
  bool for_ompi_rules = false;
  bool allows_hazards = false;
};

// Nothing if the time does not suffice.
std::optional<Finding> tune_cell(TuningSession& session, const Assignment& assignment);

// The winners of two sizes against each other, at a size between.
std::optional<Finding> hold_duel(TuningSession& session, const Problem& between,
                                 const Finding& lower, const Finding& upper, Time limit);

// `auto`, native and what applications get, measured afresh. Empty if the time does not suffice.
Results check_cell(TuningSession& session, const Problem& problem, const Finding& finding);
Time cost_of_check(const TuningSession& session, const Finding& finding);

}  // namespace collbench
