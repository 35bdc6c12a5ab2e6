#include "collectives/engine/budget/cost_estimates.hpp"

#include <algorithm>
#include <bit>

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Of a server's core. Only their ratios matter, and those vary less than the figures do.
constexpr Time message_in_memory = 300ns;
constexpr Rate copy_rate{8'000'000'000};
constexpr Rate packing_rate{4'000'000'000};
constexpr Time making_an_engine = 10us;
constexpr Time shared_window = 1ms;
constexpr Time planning_per_rank = 2us;
constexpr Time planning_per_call = 20us;
constexpr Time pricing_per_pair = 10us;
constexpr Time cache_miss = 100ns;
constexpr Time derived_type = 400ns;
// The model takes a sample of a larger job.
constexpr int max_ranks_priced = 64;

}  // namespace

CostEstimates::CostEstimates(int ranks)
    : ranks_{ranks},
      rounds_{static_cast<int>(std::bit_width(static_cast<unsigned>(ranks - 1)))},
      shares_memory_{true},
      message_{message_in_memory},
      rate_{copy_rate} {}

CostEstimates::CostEstimates(const Platform& platform, const std::vector<Rank>& members)
    : CostEstimates{static_cast<int>(members.size())} {
  shares_memory_ = platform.nodes() < platform.ranks();
  for (const Rank member : members) {
    if (!platform.share_node(members[0], member)) {
      spans_nodes_ = true;
      message_ = std::max(message_, platform.message_time(members[0], member, 0));
      rate_ = std::min(rate_, platform.path(members[0], member).rate);
    }
  }
}

Bytes CostEstimates::moved_by_busiest(Collective collective, Bytes bytes) const {
  const bool is_per_peer =
      sends_a_block_per_peer(collective) || receives_a_block_per_peer(collective);
  return is_per_peer && !has_shares(collective) ? bytes * (ranks_ - 1) : bytes;
}

Time CostEstimates::library_call(Collective collective, Bytes bytes) const {
  // In a call with a root no rank waits for an answer, so calls in a row overlap.
  const Time latency = has_root(collective) ? agreement() / 3 : agreement();
  return latency + rate_.time_for(moved_by_busiest(collective, bytes));
}

std::int64_t CostEstimates::calls_between_looks(Time call) const {
  constexpr int calls_per_look = 100;
  return spans_nodes_ ? 0 : calls_per_look * cache_miss / std::max(call, 1ns);
}

Time CostEstimates::engine() const {
  return making_an_engine + ranks_ * cache_miss;
}

Time CostEstimates::set_up() const {
  return 2 * agreement() + (shares_memory_ ? shared_window : 0ns);
}

Time CostEstimates::plan() const {
  return agreement() + planning_per_call + ranks_ * planning_per_rank;
}

Time CostEstimates::pricing() const {
  const int ranks = std::min(ranks_, max_ranks_priced);
  return ranks * ranks * pricing_per_pair;
}

Time CostEstimates::handling(Collective collective, const CallLayout& layout) const {
  const Bytes packed = layout.is_direct ? 0 : moved_by_busiest(collective, layout.bytes);
  return (layout.has_stable_handles ? cache_miss : derived_type) + packing_rate.time_for(packed);
}

bool CostEstimates::can_handling_matter() const {
  return payback_factor * derived_type > agreement() ||
         payback_factor * rate_.bytes_per_second > 2 * packing_rate.bytes_per_second;
}

}  // namespace collbench
