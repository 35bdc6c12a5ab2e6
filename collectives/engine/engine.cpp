#include "collectives/engine/engine.hpp"

#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {

Engine::Engine(MPI_Comm comm) : ranks_{Communicator::borrow(comm)} {}

void Engine::follow(std::shared_ptr<const Policy> policy, const std::vector<Rank>& members,
                    const Platform* measured) {
  forget_plans();
  adaptation_.reset();
  counted_ = {};
  policy_ = std::move(policy);
  platform_ = measured != nullptr ? measured->subset(members) : policy_->platform_of(members);
  costs_ = CallCosts{measured != nullptr ? *measured : policy_->platform(), members};
  checks_for_devices_ = policy_->expects_device_buffers();
  steers_ = policy_->steered_on(platform_);
  may_wait_ = policy_->may_wait();
  user_operations_ = {};
}

void Engine::take_over(const CallCounts& counts, const LibraryReductions& reductions) {
  counts_.add(counts);
  admission_ = Admission{reductions};
}

bool Engine::is_any_on_a_device(const ReadyPlan& plan, const Arguments& call,
                                const CallLayout& layout) {
  return checks_for_devices_ && ranks_.any(!staging_.lies_in_host_memory(plan, call, layout));
}

CallOutcome Engine::run_staged(const ReadyPlan& plan, const Arguments& call,
                               const CallLayout& layout) {
  if (is_any_on_a_device(plan, call, layout)) {
    return pass_on(call, PassReason::device_buffers);
  }
  ++counts_.lines[call.collective].handled;
  plan.runnable->run(staging_.pack(plan, call, layout));
  staging_.unpack();
  return CallOutcome::served;
}

CallOutcome Engine::call_inspected(const Arguments& call) {
  if (combines(call.collective) && may_wait_[call.collective] && !costs_.spans_nodes() &&
      !is_predefined_op(call.op)) {
    user_operations_[call.collective] = call.op;
    if (is_short_with_user_operation(call)) {
      return pass_on(call, PassReason::dear_arguments);
    }
  }
  ++calls_;
  const std::optional<CallLayout> layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  if (!layout) {
    return pass_on(call, PassReason::arguments);
  }
  const PlanKey key = key_of(call, *layout, ranks_.size());
  if (key.bytes == 0 && has_size(call.collective)) {
    return finish_empty(call);
  }
  if (combines(call.collective) && !can_combine(call, *layout)) {
    return pass_on_for_good(call, *layout, PassReason::arguments);
  }
  if (ReadyPlan* const plan = cache_.find(key)) {
    return call_planned(*plan, call, *layout);
  }
  if (std::unique_ptr<ReadyPlan> made = plan_if_admitted(key, call, *layout)) {
    return call_new_plan(std::move(made), call, *layout);
  }
  if (!combines(call.collective)) {
    return pass_on(call, PassReason::not_worth_a_plan);
  }
  return pass_on_for_good(
      call, *layout,
      admission_.began_with_library(key) ? PassReason::rounding : PassReason::not_worth_a_plan);
}

CallOutcome Engine::call_of_new_size(const PlanKey& key, const Arguments& call) {
  ++calls_;
  if (!admits(key)) {
    return pass_on(call, PassReason::not_worth_a_plan);
  }
  const std::optional<CallLayout> layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  return layout ? call_new_plan(plan_when_paid_for(key, call, *layout), call, *layout)
                : pass_on(call, PassReason::arguments);
}

CallOutcome Engine::pass_on_for_good(const Arguments& call, const CallLayout& layout,
                                     PassReason why) {
  if (layout.has_stable_handles) {
    ReadyPlan& none = no_plans_[why];
    none.why_passed_on = why;
    call_cache_.add(call, none, layout);
  }
  return pass_on(call, why);
}

CallOutcome Engine::call_new_plan(std::unique_ptr<ReadyPlan> made, const Arguments& call,
                                  const CallLayout& layout) {
  if (made->footprint > PlanCache::max_bytes) {
    return run(*made, call, layout);
  }
  call_cache_.clear();
  return call_planned(cache_.insert(std::move(made)), call, layout);
}

CallOutcome Engine::call_planned(ReadyPlan& plan, const Arguments& call, const CallLayout& layout) {
  plan.last_used = calls_;
  if (plan.calls_until_review > 0) {
    --plan.calls_until_review;
    plan.had_dear_arguments |= plan.runnable && has_dear_arguments(layout);
    if (layout.has_stable_handles && !plan.monitor) {
      call_cache_.add(call, plan, layout);
    }
  } else if (plan.awaits_choice) {
    std::unique_ptr<ReadyPlan> made =
        make_plan(plan.key, problem_of(plan.key, call, layout, ranks_));
    made->calls_until_review = 0;
    call_cache_.clear();
    cache_.erase(made->key);
    return call_new_plan(std::move(made), call, layout);
  } else {
    review(plan, layout);
  }
  return run_monitored(plan, call, layout);
}

// Not passed on: a library may send for 3 of an empty type what a peer with a count of 0 never
// receives.
CallOutcome Engine::finish_empty(const Arguments& call) {
  ++counts_.lines[call.collective].handled;
  return CallOutcome::served;
}

CallOutcome Engine::run_monitored(ReadyPlan& plan, const Arguments& call,
                                  const CallLayout& layout) {
  if (!plan.monitor || !plan.monitor->is_due()) {
    return run(plan, call, layout);
  }
  adaptation_->start_timing();
  timed_ = plan.monitor.get();
  if (run(plan, call, layout) == CallOutcome::pass_on) {
    return CallOutcome::pass_on_and_report;
  }
  finish_timing();
  return CallOutcome::served;
}

void Engine::finish_timing() {
  if (adaptation_->finish_timing(*timed_)) {
    platform_ = adaptation_->platform();
    ++counts_.adaptations;
    forget_plans();
  }
}

std::unique_ptr<ReadyPlan> Engine::make_plan(const PlanKey& key, const Problem& problem) {
  auto plan = std::make_unique<ReadyPlan>();
  plan->key = key;
  if (policy_->adapts() && platform_.nodes() > 1) {
    if (!adaptation_) {
      adaptation_.emplace(ranks_, platform_);
    }
    plan->monitor = adaptation_->monitor_for(busiest_rank(problem));
  }
  if (const auto variant = policy_->choose(problem, platform_)) {
    prepare_plan(*plan, *variant, problem, ranks_, platform_);
  }
  count_plan(key.collective, *plan);
  return plan;
}

void Engine::count_plan(Collective collective, const ReadyPlan& plan) {
  if (plan.runnable) {
    ++counts_.lines[collective].plans;
    counts_.lines[collective].families.insert(plan.variant.substr(0, plan.variant.find(':')));
  }
}

void Engine::forget_plans() {
  call_cache_.clear();
  cache_.clear();
  pinned_.clear();
  unpaid_pricing_ = {};
  admission_ = {};
}

}  // namespace collbench
