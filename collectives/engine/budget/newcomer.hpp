#pragma once

#include "collectives/engine/budget/cost_estimates.hpp"
#include "collectives/engine/budget/debt.hpp"
#include "collectives/engine/call_counts.hpp"

namespace collbench {

// Within one node even making an engine shows beside making a communicator. This stands in for
// the engine until the communicator's calls have paid for one.
class Newcomer {
 public:
  // `ranks` all lie on one node.
  Newcomer(Rank rank, int ranks);

  // Counts a call. Once false, the communicator is to get its engine.
  bool passes_on(const Arguments& call) {
    if (calls_unseen_ > 0) {
      --calls_unseen_;
    } else if (is_paid_for_by(call)) {
      return false;
    }
    ++passed_on_[call.collective];
    return true;
  }

  void add_to(CallCounts& counts) const;

 private:
  bool is_paid_for_by(const Arguments& call);

  Rank rank_;
  int ranks_;
  CostEstimates estimates_;
  Debt debt_;
  std::int64_t calls_unseen_ = 0;
  ByCollective<int> passed_on_;
};

}  // namespace collbench
