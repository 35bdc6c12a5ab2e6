#include "collectives/engine/budget/newcomer.hpp"

#include "collectives/selection/tuning.hpp"

namespace collbench {

Newcomer::Newcomer(Rank rank, int ranks)
    : rank_{rank}, ranks_{ranks}, estimates_{ranks}, debt_{payback_factor * estimates_.engine()} {}

bool Newcomer::is_paid_for_by(const Arguments& call) {
  const std::optional<Bytes> bytes =
      has_traffic(call.collective) ? 0 : bytes_of_call(call, rank_, ranks_);
  const Time time = estimates_.library_call(call.collective, bytes.value_or(0));
  calls_unseen_ = estimates_.calls_between_looks(time);
  return debt_.is_settled_by((1 + calls_unseen_) * time);
}

void Newcomer::add_to(CallCounts& counts) const {
  constexpr auto reason = static_cast<std::size_t>(PassReason::not_paid_for);
  for (const Collective collective : steerable_collectives()) {
    counts.lines[collective].passed_on_for[reason] += passed_on_[collective];
  }
}

}  // namespace collbench
