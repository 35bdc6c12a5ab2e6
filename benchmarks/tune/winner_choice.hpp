#pragma once

#include "benchmarks/tune/tuned_cell.hpp"

// A cell is decided in two stages: a screening of many variants with few calls, and whole
// rounds that confirm the best.
namespace collbench {

// Each variant's lower median, so that of two calls the cold one does not count.
Timings timings_of(const Results& results);

// The leaders of the screening, with the best of ours and the previous size's winner if they came
// close, and native unless it is far slower. Empty if there is nothing to decide. A leader at
// the lower bound needs no runners-up.
std::vector<std::string> leaders_of(const Timings& screening, const std::string& previous_winner,
                                    const VariantNames& forced, bool with_best_forced,
                                    Time bound = {});

// Whether no other variant could be faster by enough to matter.
bool is_at_bound(double time_us, Time bound);

// Native stays unless it is beaten beyond the noise. Of those that tie, ours go before forced ones
// and the previous winner before others, which keeps the rules few and useful to applications.
TunedCell choose_winner(Bytes size, const Timings& screening, const Results& confirmation,
                        const std::string& previous_winner, const VariantNames& forced);

// Takes out the winner and the portable variant unless they beat native alone and keep up with it
// back to back. What was not measured stays. Returns those taken out, for people.
std::vector<std::string> drop_losers(TunedCell& tuned, FreshResults& fresh);

}  // namespace collbench
