#include "collectives/engine/payback/call_costs.hpp"

#include <bit>

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Of a server's core. Only their ratios matter, and those vary less than the figures do.
constexpr Time message_in_memory = 300ns;
constexpr Rate memory_rate{8'000'000'000};
constexpr Time making_a_window = 1ms;
constexpr Time making_a_plan = 30us;
constexpr Time pricing_per_call = 300us;
constexpr Time pricing_per_pair = 10us;
// Packing at both ends adds a quarter to the time on such a link.
constexpr Rate fast_link{500'000'000};
// The model takes a sample of a larger job.
constexpr int max_ranks_priced = 64;

}  // namespace

CallCosts::CallCosts(const Platform& platform, const std::vector<Rank>& members)
    : ranks_{static_cast<int>(members.size())},
      shares_memory_{platform.nodes() < platform.ranks()} {
  Time message = message_in_memory;
  Rate rate = memory_rate;
  for (const Rank member : members) {
    if (!platform.share_node(members[0], member)) {
      spans_nodes_ = true;
      message = std::max(message, platform.message_time(members[0], member, 0));
      rate = std::min(rate, platform.path(members[0], member).rate);
    }
  }
  agreement_ = static_cast<int>(std::bit_width(static_cast<unsigned>(ranks_ - 1))) * message;
  per_kib_ = std::min<Time>(rate.time_for(KiB), 1s);
}

bool CallCosts::does_packing_show() const {
  return per_kib_ <= fast_link.time_for(KiB);
}

Time CallCosts::plan() const {
  return 2 * agreement_ + making_a_plan;
}

Time CallCosts::set_up() const {
  return agreement_ + plan() + (shares_memory_ ? making_a_window : 0ns);
}

Time CallCosts::pricing() const {
  const int ranks = std::min(ranks_, max_ranks_priced);
  return pricing_per_call + ranks * ranks * pricing_per_pair;
}

}  // namespace collbench
