#pragma once

#include "benchmarks/tune/shortlist.hpp"
#include "benchmarks/tune/tuning_session.hpp"

// Each function is collective, and measures only what fits into the time that it is given.
namespace collbench {

struct CellRequest {
  Problem problem;
  std::vector<Candidate> candidates;
  // At the next smaller size; may be null.
  const TunedCell* previous = nullptr;
  Time bound{};
  // What the cell should take, and what it may at most, its later check included.
  Time fair_share{};
  Time limit{};
  // The MPI library's forced algorithms, and those of them that its own rules may name.
  VariantNames forced;
  VariantNames exportable;
};

// Nothing if the time does not suffice.
std::optional<TunedCell> tune_cell(TuningSession& session, const CellRequest& request);

// The winners of two sizes against each other, at a size between.
std::optional<TunedCell> compare_winners(TuningSession& session, const Problem& between,
                                         const TunedCell& lower, const TunedCell& upper,
                                         Time limit);

// `auto`, native and what applications get, measured afresh. Empty if the time does not suffice.
FreshResults check_cell(TuningSession& session, const Problem& problem, const TunedCell& tuned);
Time cost_of_check(const TuningSession& session, Collective collective, const TunedCell& tuned);

}  // namespace collbench
