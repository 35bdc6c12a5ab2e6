#include "collectives/engine/plans/planning.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/engine/counts/agreement.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/selection/model_choice.hpp"
#include "collectives/selection/summary_choice.hpp"

namespace collbench {
namespace {

std::vector<Block> one_block(Rank rank, Bytes size) {
  return size > 0 ? std::vector{Block{rank, 0, size}} : std::vector<Block>{};
}

template <class RangeOf>
std::vector<Block> block_per_peer(int ranks, RangeOf range_of) {
  std::vector<Block> blocks;
  for (Rank peer = 0; peer < ranks; ++peer) {
    if (const Range range = range_of(peer); range.size > 0) {
      blocks.push_back({peer, range.offset, range.size});
    }
  }
  return blocks;
}

void record_blocks(ReadyPlan& plan, const Problem& problem, Rank rank) {
  const Range input = problem.initial_data(rank);
  const bool only_gives = problem.spec().in_place == InPlace::always && problem.is_source(rank);
  const Bytes output = only_gives ? 0 : problem.output_size(rank);
  const auto sent_to = [&](Rank peer) { return problem.sent_block(rank, peer); };
  const auto received_from = [&](Rank peer) { return problem.received_block(peer, rank); };
  plan.sent = sends_a_block_per_peer(problem.collective) && input.size > 0
                  ? block_per_peer(problem.ranks, sent_to)
                  : one_block(rank, input.size);
  plan.received = receives_a_block_per_peer(problem.collective) && output > 0
                      ? block_per_peer(problem.ranks, received_from)
                      : one_block(rank, output);
  if (input.buffer == Buffer::output) {
    plan.input_in_output = input.offset;
  }
}

Prepared make_pooled(const Variant& variant, const Problem& problem, const Communicator& ranks,
                     const Platform& platform) {
  const RunContext context{
      .communicator = ranks, .platform = platform, .scratch = Workspace::Source::pool};
  // Not Variant::prepare, which would exchange the counts again.
  return variant.make(problem, context, variant.parameters);
}

// Without scratch space, which between calls only the pool holds.
Bytes memory_held_by(const ReadyPlan& plan) {
  // With the execution's queues and the step's list of dependencies.
  constexpr Bytes per_step = 2 * sizeof(Step);
  const Bytes steps = plan.compiled ? std::ssize(plan.compiled->schedule.steps) : 0;
  return (std::ssize(plan.sent) + std::ssize(plan.received)) * Bytes{sizeof(Block)} +
         steps * per_step;
}

}  // namespace

PlanKey key_of(const Arguments& call, const CallLayout& layout, int ranks) {
  const bool in_place = is_planned_in_place(call.collective) && layout.used.input_is_in_output;
  PlanKey key{call.collective,     call.root,          layout.bytes,
              layout.element_size, layout.commutative, in_place};
  key.arithmetic = layout.arithmetic;
  for (Rank rank = 0; has_shares(call.collective) && rank < ranks; ++rank) {
    key.pattern = scramble(key.pattern + block_size(call.receive, layout.receive, rank) + 1);
  }
  return key;
}

Problem problem_of(const PlanKey& key, const Arguments& call, const CallLayout& layout,
                   const Communicator& ranks) {
  if (has_traffic(key.collective)) {
    const auto own = own_traffic(call, layout, ranks.rank(), ranks.size());
    return problem_to_choose_for(key, own, agree_on_counts(call, *own, ranks).summary, ranks);
  }
  Problem problem{key.collective,   ranks.size(),    key.root,    key.bytes,
                  key.element_size, key.commutative, key.in_place};
  if (has_shares(key.collective)) {
    std::vector<Bytes> sizes(ranks.size());
    for (Rank rank = 0; rank < ranks.size(); ++rank) {
      sizes[rank] = block_size(call.receive, layout.receive, rank);
    }
    problem.shares = std::make_shared<Shares>(sizes);
    problem.bytes = problem.largest_share();
  }
  return problem;
}

void prepare_plan(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                  Communicator& ranks, const Platform& platform) {
  if (problem.summary && variant.needs.all_counts) {
    if (affords_all_counts(*problem.summary, problem.ranks)) {
      prepare_plan(plan, variant, with_all_counts(problem, ranks), ranks, platform);
    } else if (const Variant local = local_stand_in(problem.collective, platform);
               local.is_local()) {
      prepare_plan(plan, local, problem, ranks, platform);
    }
    return;
  }
  try {
    connect(ranks);
    prepare_alone(plan, variant, problem, ranks, platform);
  } catch (const Unsupported&) {
    plan.why_passed_on = PassReason::unsupported;
    return;
  }
  plan.footprint = ranks.max(memory_held_by(plan));
}

void prepare_alone(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                   const Communicator& ranks, const Platform& platform) {
  Prepared prepared = make_pooled(variant, problem, ranks, platform);
  plan.runnable = std::move(prepared.runnable);
  plan.variant = variant.name();
  plan.kind = variant.kind;
  plan.compiled = std::move(prepared.compiled);
  record_blocks(plan, problem, ranks.rank());
}

std::shared_ptr<const CompiledSchedule> schedule_to_start(const ReadyPlan& plan,
                                                          const Problem& problem,
                                                          const Communicator& ranks,
                                                          const Platform& platform) {
  if (plan.kind != VariantKind::shared_memory) {
    return plan.compiled;
  }
  try {
    const Variant variant = choose_by_model(problem, platform, /*may_be_native=*/true);
    return variant.planner != nullptr ? make_pooled(variant, problem, ranks, platform).compiled
                                      : nullptr;
  } catch (const Unsupported&) {
    return nullptr;
  }
}

Bytes busiest_rank(const Problem& problem) {
  if (problem.summary) {
    return std::max(problem.summary->max_in, problem.summary->max_out);
  }
  Bytes max_size = 0;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    max_size = std::max({max_size, problem.input_size(rank), problem.output_size(rank)});
  }
  return max_size;
}

}  // namespace collbench
