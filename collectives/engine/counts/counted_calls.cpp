// The engine's part of calls whose counts differ by pair, of which a rank knows only its own.
#include <bit>

#include "collectives/base/errors.hpp"
#include "collectives/engine/counts/agreement.hpp"
#include "collectives/engine/engine.hpp"
#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/selection/summary_choice.hpp"

namespace collbench {
namespace {

// A call pays for what is spent on it if it takes so many times as long.
constexpr int call_over_cost = 12;
// Of choosing a variant and writing its steps for one call: in all, and for each peer.
constexpr Time planning_cost{50'000};
constexpr Time planning_cost_per_rank{2'000};

Time comparison_cost(const Platform& platform) {
  const auto rounds = std::bit_width(static_cast<unsigned>(platform.ranks() - 1));
  return static_cast<int>(rounds) *
         platform.message_time(0, platform.ranks() - 1, sizeof(AgreedCounts));
}

bool can_connect(Communicator& ranks) {
  try {
    connect(ranks);
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

}  // namespace

void Engine::begin_counting(Collective collective) {
  std::optional<Variant> variant = policy_->choose_for_any_counts(collective, platform_);
  // A variant that was named for every call keeps short ones too, until they prove to be many.
  const Backoff backoff{variant ? Backoff::max_tries : Backoff::usual_tries};
  // Adaptation times the calls of one pattern, so its ranks must compare their counts.
  if (variant && !policy_->adapts() &&
      (variant->kind == VariantKind::library || (variant->is_local() && !can_connect(ranks_)))) {
    steers_[collective] = false;
  }
  if (variant && (policy_->adapts() || !variant->is_local())) {
    variant.reset();
  }
  // In shared memory a short call takes less than finding or writing its steps, and only comparing
  // counts tells all ranks that it is short.
  const std::int64_t calls_on_trust = variant && platform_.nodes() == 1 ? Backoff::max_tries : -1;
  counted_[collective] = std::make_unique<CountedCalls>(
      CountedCalls{std::move(variant), LocalPlans{ranks_.size()}, backoff,
                   call_over_cost * comparison_cost(platform_), calls_on_trust});
}

CallOutcome Engine::call_with_new_counts(const Arguments& call) {
  if (!counted_[call.collective]) {
    begin_counting(call.collective);
  }
  const std::optional<CallLayout> layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  if (!steers_[call.collective] || !layout) {
    return pass_on(call, layout ? PassReason::library_chosen : PassReason::arguments);
  }
  CountedCalls& counted = *counted_[call.collective];
  const auto own = own_traffic(call, *layout, ranks_.rank(), ranks_.size());
  const PlanKey key = key_of(call, *layout, ranks_.size());
  if (!counted.variant) {
    return compare_and_call(key, own, call, *layout);
  }
  LocalPlans::Entry& entry = counted.plans.entry_for(call.root, *own);
  if (!entry.plan.runnable) {
    prepare_alone(entry.plan, *counted.variant, problem_with(key, own), ranks_, platform_);
    count_plan(call.collective, entry.plan);
  }
  counted.plans.remember(entry, call, *layout);
  return run(entry.plan, call, entry.layout);
}

CallOutcome Engine::compare_and_call(PlanKey key, const std::shared_ptr<const Traffic>& own,
                                     const Arguments& call, const CallLayout& layout) {
  CountedCalls& counted = *counted_[call.collective];
  const auto [digest, summary] = agree_on_counts(call, *own, ranks_);
  const Time time = rough_time(summary, platform_);
  key.pattern = digest;
  ReadyPlan* plan = cache_.find(key);
  std::unique_ptr<ReadyPlan> made;
  if (plan == nullptr && admission_.admits(key, calls_)) {
    made = make_plan(key, problem_to_choose_for(key, own, summary, ranks_));
    plan = made.get();
    if (made->footprint <= PlanCache::max_bytes) {
      call_cache_.clear();
      cache_.insert(std::move(made));
    }
  } else if (plan == nullptr && !has_root(call.collective) &&
             time > call_over_cost * (planning_cost + ranks_.size() * planning_cost_per_rank)) {
    made = plan_one_call(problem_to_choose_for(key, own, summary, ranks_));
    plan = made.get();
  }
  const bool is_ours = plan != nullptr && (plan->runnable || plan->monitor);
  counted.backoff.record(is_ours ? time / std::max(counted.comparison_price, Time{1}) : 0);
  if (plan == nullptr) {
    return pass_on(call, PassReason::not_worth_a_plan);
  }
  plan->last_used = calls_;
  return made ? run(*plan, call, layout) : run_monitored(*plan, call, layout);
}

// For counts that will not come again, so they are not worth gathering.
std::unique_ptr<ReadyPlan> Engine::plan_one_call(const Problem& problem) {
  std::optional<Variant> variant = policy_->choose(problem, platform_);
  if (variant && !variant->is_local()) {
    variant = local_stand_in(problem.collective, platform_);
  }
  if (!variant || !variant->is_local() || !can_connect(ranks_)) {
    return nullptr;
  }
  auto plan = std::make_unique<ReadyPlan>();
  prepare_alone(*plan, *variant, problem, ranks_, platform_);
  count_plan(problem.collective, *plan);
  return plan;
}

}  // namespace collbench
