#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectives/algorithms/alltoall/planners.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// A leader copies each block that it passes on twice, in a step each.
constexpr std::int64_t max_blocks_led = 1 << 19;
// With it, a leader's steps and scratch grow no faster than P.
constexpr int max_chosen_fanout = 15;

class LeaderExchange {
 public:
  LeaderExchange(Builder& builder, const RankGroup& own)
      : builder_{builder}, own_{own}, block_{builder.problem().bytes} {}

  void collect_inputs() {
    inputs_ = {builder_.input()};
    outputs_ = {builder_.output()};
    for (std::size_t member = 1; member < own_.size(); ++member) {
      outputs_.push_back(builder_.scratch(outputs_[0].size));
      inputs_.push_back(builder_.scratch(inputs_[0].size));
      builder_.receive(own_[member], inputs_.back());
    }
  }

  void send_to(const RankGroup& other) {
    const Range message = builder_.scratch(message_size(other));
    for (Bytes at = 0; const Range input : inputs_) {
      for (const Rank receiver : other) {
        builder_.copy(block_of(input, receiver), block_of(message, at++));
      }
    }
    builder_.send(other[0], message);
  }

  void receive_from(const RankGroup& other) {
    const Range message = builder_.scratch(message_size(other));
    builder_.receive(other[0], message);
    for (Bytes at = 0; const Rank sender : other) {
      for (const Range output : outputs_) {
        builder_.copy(block_of(message, at++), block_of(output, sender));
      }
    }
  }

  void exchange_within() {
    for (std::size_t from = 0; from < own_.size(); ++from) {
      for (std::size_t to = 0; to < own_.size(); ++to) {
        builder_.copy(block_of(inputs_[from], own_[to]), block_of(outputs_[to], own_[from]));
      }
    }
  }

  void return_outputs() {
    for (std::size_t member = 1; member < own_.size(); ++member) {
      builder_.send(own_[member], outputs_[member]);
    }
  }

 private:
  Range block_of(Range blocks, Bytes index) const { return blocks.slice(index * block_, block_); }
  Bytes message_size(const RankGroup& other) const {
    return std::ssize(own_) * std::ssize(other) * block_;
  }

  Builder& builder_;
  const RankGroup& own_;
  Bytes block_;
  // By member of the group.
  std::vector<Range> inputs_;
  std::vector<Range> outputs_;
};

void exchange_through_leaders(Builder& builder, const std::vector<RankGroup>& groups) {
  const auto has_rank = [&](const RankGroup& group) {
    return std::ranges::count(group, builder.rank()) > 0;
  };
  const std::size_t own = std::ranges::find_if(groups, has_rank) - groups.begin();
  if (const Rank leader = groups[own][0]; leader != builder.rank()) {
    const Range input = builder.input();
    builder.receive(leader, builder.output());
    builder.send(leader, input);
    return;
  }
  LeaderExchange exchange{builder, groups[own]};
  exchange.collect_inputs();
  for (std::size_t distance = 1; distance < groups.size(); ++distance) {
    exchange.send_to(groups[(own + distance) % groups.size()]);
    exchange.receive_from(groups[(own + groups.size() - distance) % groups.size()]);
  }
  exchange.exchange_within();
  exchange.return_outputs();
}

}  // namespace

// Each rank hands all its blocks to its group's leader. The leaders exchange one message a pair,
// and hand the results back. Unlike in Bruck's algorithm, a block crosses an uplink or a slow
// rank's link only once.
//
//     1 -+           +- 4
//        +- 0 === 3 -+
//     2 -+           +- 5
//
// Cost: for groups of g ranks, (2 g + P / g) alpha + 3 g P m beta on a leader's link. There are
// about 3 P messages in all for a g of sqrt P.
// Limits: a leader carries its whole group's data and holds it four times, so it suits only short
// blocks.
Plan leaders_alltoall(const Request& request) {
  const Problem& problem = request.problem;
  const std::int64_t fanout =
      *request.parameters.fanout > 0
          ? *request.parameters.fanout
          : std::clamp(static_cast<int>(std::sqrt(problem.ranks - 1)), 1, max_chosen_fanout);
  std::vector<RankGroup> groups = leader_groups(request.platform, problem.input_size(0), fanout);
  const std::int64_t blocks =
      std::ssize(*std::ranges::max_element(groups, {}, &RankGroup::size)) * problem.ranks;
  if (blocks > max_blocks_led) {
    throw Unsupported(
        fmt::format("its planning budget ends at {} blocks for one leader", max_blocks_led));
  }
  std::string detail = fmt::format("groups={}", groups.size());
  return {[groups = std::move(groups)](Builder& builder) {
            if (builder.problem().bytes > 0) {
              exchange_through_leaders(builder, groups);
            }
          },
          std::move(detail)};
}

}  // namespace collbench
