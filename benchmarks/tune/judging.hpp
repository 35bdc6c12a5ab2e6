#pragma once

#include "benchmarks/tune/finding.hpp"

// A cell is decided in two stages: a heat of few calls among many variants, and a final of whole
// rounds among the best.
namespace collbench {

// Each variant's lower median, so that of two calls the cold one does not count.
Timings timings_of(const Results& results);

// The leaders of the heat, with the best of ours and the previous size's winner if they came
// close, and native unless it is hopelessly slow. Empty if there is nothing to decide. A leader at
// the lower bound needs no runners-up.
std::vector<std::string> finalists_of(const Timings& heat, const std::string& incumbent,
                                      bool with_best_forced, Time bound = {});

// Whether no other variant could be faster by enough to matter.
bool is_at_bound(double time_us, Time bound);

// Native stays unless it is beaten beyond the noise. Of those that tie, ours go before forced ones
// and the incumbent before others, which keeps the rules few and useful to applications.
Finding judge(Bytes size, const Timings& heat, const Results& final, const std::string& incumbent);

}  // namespace collbench
