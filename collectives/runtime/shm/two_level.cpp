#include "collectives/runtime/shm/two_level.hpp"

#include <algorithm>
#include <cstring>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/executor/execution.hpp"
#include "collectives/runtime/shm/node_group.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

using enum Collective;

// Each node's ranks and leader, seen from one rank. The root leads its own node, which saves a hop.
struct NodeLayout {
  NodeLayout(const Placement& placement, const Problem& problem, Rank rank)
      : members(placement.nodes()), leaders{placement.leaders}, node{placement.node_of[rank]} {
    for (Rank each = 0; each < problem.ranks; ++each) {
      members[placement.node_of[each]].push_back(each);
    }
    if (has_root(problem.collective)) {
      root_node = placement.node_of[problem.root];
      leaders[root_node] = problem.root;
    }
    is_leader = leaders[node] == rank;
  }

  std::vector<std::vector<Rank>> members;
  std::vector<Rank> leaders;
  int node;
  int root_node = 0;
  bool is_leader = false;
};

// The problem among this node's ranks, rooted at its leader.
Problem node_problem(Problem problem, const NodeLayout& layout, Collective collective,
                     bool in_place) {
  const std::vector<Rank>& members = layout.members[layout.node];
  problem.collective = collective;
  problem.ranks = static_cast<int>(members.size());
  problem.root =
      static_cast<Rank>(std::ranges::find(members, layout.leaders[layout.node]) - members.begin());
  problem.in_place = in_place;
  return problem;
}

// The problem among the leaders. Each finds its node's share where it leaves the result.
Problem leader_problem(Problem problem, const NodeLayout& layout) {
  problem.ranks = static_cast<int>(layout.leaders.size());
  problem.root = layout.root_node;
  problem.in_place = true;
  if (problem.collective == gather) {
    std::vector<Transfer> shares;
    for (int node = 0; node < problem.ranks; ++node) {
      shares.push_back({node, problem.root, std::ssize(layout.members[node]) * problem.bytes});
    }
    problem.collective = gatherv;
    problem.traffic = std::make_shared<Traffic>(problem.ranks, std::move(shares));
  }
  return problem;
}

const char* algorithm_for(const Problem& among_leaders) {
  if (combines(among_leaders.collective) && !among_leaders.commutative) {
    // The speed-aware trees do not keep rank order.
    return among_leaders.collective == reduce ? "binomial" : "recursive-doubling";
  }
  return among_leaders.collective == gatherv ? "saturating" : "pipeline";
}

// Uses the whole communicator, so that no root needs one made for its own set of leaders.
std::unique_ptr<Runnable> leader_execution(const Plan& plan, const Problem& among_leaders,
                                           const NodeLayout& layout, const RunContext& context) {
  Schedule schedule = schedule_of(plan, among_leaders, layout.node);
  for (Step& step : schedule.steps) {
    if (step.peer != no_rank) {
      step.peer = layout.leaders[step.peer];
    }
  }
  return std::make_unique<Execution>(
      std::make_shared<const CompiledSchedule>(std::move(schedule), context.communicator,
                                               among_leaders.element_size),
      context.scratch);
}

// Up within the node, across between the leaders, down within the node: whichever of them apply.
class TwoLevel final : public Runnable {
 public:
  TwoLevel(const Problem& problem, const Problem& among_leaders, const NodeLayout& layout,
           NodeMemory& memory, std::unique_ptr<Runnable> across, const RunContext& context)
      : across_{std::move(across)}, block_size_{problem.bytes}, staging_{context.scratch} {
    const Rank rank = context.communicator.rank();
    const bool gathers = problem.collective == gather;
    if (gathers && rank == problem.root) {
      share_offset_ = among_leaders.gathered_block(layout.node).offset;
      record_arrival_order(layout);
    }
    if (!arrival_order_.empty()) {
      staging_size_ = problem.output_size(rank);
    } else if (layout.is_leader && problem.output_size(rank) == 0) {
      staging_size_ = among_leaders.input_size(layout.node);
    }
    if (problem.is_in_place(rank)) {
      input_offset_ = problem.input_in_output(rank).offset;
    }
    if (problem.collective != bcast) {
      const bool in_place = problem.is_in_place(rank) && layout.is_leader && staging_size_ == 0;
      const Problem upward = node_problem(problem, layout, gathers ? gather : reduce, in_place);
      up_ = prepare_within_node(upward, memory).runnable;
    }
    if (problem.collective == bcast || problem.collective == allreduce) {
      down_ = prepare_within_node(node_problem(problem, layout, bcast, false), memory).runnable;
    }
  }

  void run(const Call& call) override {
    auto* const output = static_cast<std::byte*>(call.output);
    std::byte* const collected = staging_size_ > 0 ? staging_.acquire(staging_size_) : output;
    if (up_) {
      const void* const input = input_offset_ ? output + *input_offset_ : call.input;
      up_->run({input, collected + share_offset_, call.type, call.op});
    }
    if (across_) {
      across_->run({collected, collected, call.type, call.op});
    }
    if (down_) {
      down_->run(call);
    }
    const std::byte* block = collected;
    for (const Rank owner : arrival_order_) {
      std::memcpy(output + owner * block_size_, block, block_size_);
      block += block_size_;
    }
    staging_.release();
  }

 private:
  void record_arrival_order(const NodeLayout& layout) {
    for (const std::vector<Rank>& members : layout.members) {
      arrival_order_.insert(arrival_order_.end(), members.begin(), members.end());
    }
    if (block_size_ == 0 || std::ranges::is_sorted(arrival_order_)) {
      arrival_order_.clear();
    }
  }

  std::unique_ptr<Runnable> up_;
  std::unique_ptr<Runnable> across_;
  std::unique_ptr<Runnable> down_;
  Bytes block_size_;
  // For a leader whose output cannot hold what it collects.
  Workspace staging_;
  Bytes staging_size_ = 0;
  // In place: where the output holds this rank's input.
  std::optional<Bytes> input_offset_;
  // At a gather's root: where its own node's blocks go and, unless it is rank order, the order in
  // which all blocks arrive.
  Bytes share_offset_ = 0;
  std::vector<Rank> arrival_order_;
};

}  // namespace

Prepared prepare_two_level(const Problem& problem, const RunContext& context,
                           const Parameters& /*parameters*/) {
  NodeGroup& node_group = NodeGroup::of(context.communicator);
  const Placement& placement = node_group.placement();
  if (placement.nodes() == 1 || placement.nodes() == problem.ranks) {
    throw Unsupported("it needs several nodes, and several ranks on one of them");
  }
  if (combines(problem.collective) && !problem.commutative &&
      !std::ranges::is_sorted(placement.node_of)) {
    throw Unsupported("a non-commutative operation needs consecutive ranks on each node");
  }
  const Rank rank = context.communicator.rank();
  const NodeLayout layout{placement, problem, rank};
  const Problem among_leaders = leader_problem(problem, layout);
  const Algorithm& algorithm =
      find_algorithm(among_leaders.collective, algorithm_for(among_leaders));
  // Every rank plans, so that all of them refuse what the planner does.
  const Plan plan = algorithm.planner(
      {among_leaders, context.platform.subset(layout.leaders), algorithm.defaults});
  NodeMemory& memory = node_group.memory(context.communicator);
  auto across = layout.is_leader ? leader_execution(plan, among_leaders, layout, context) : nullptr;
  return {.runnable = std::make_unique<TwoLevel>(problem, among_leaders, layout, memory,
                                                 std::move(across), context),
          .detail = plan.detail};
}

}  // namespace collbench
