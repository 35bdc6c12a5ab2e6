#include "collectives/engine/engine.hpp"

#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {

Engine::Engine(MPI_Comm comm) : ranks_{Communicator::borrow(comm)} {}

void Engine::follow(std::shared_ptr<const Policy> policy, const std::vector<Rank>& members) {
  forget_plans();
  adaptation_.reset();
  counted_ = {};
  policy_ = std::move(policy);
  platform_ = policy_->platform_of(members);
  checks_for_devices_ = policy_->expects_device_buffers();
  steers_ = policy_->steered_on(platform_);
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

CallOutcome Engine::call_uncached(const Arguments& call) {
  ++calls_;
  const std::optional<CallLayout> layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  if (!layout) {
    return pass_on(call, PassReason::arguments);
  }
  const PlanKey key = key_of(call, *layout, ranks_.size());
  if (key.bytes == 0 && has_size(call.collective)) {
    return finish_empty(call);
  }
  ReadyPlan* plan = cache_.find(key);
  const bool is_unfit = combines(call.collective) && !can_combine(call, *layout);
  if (is_unfit || (plan == nullptr && !admission_.admits(key, calls_))) {
    ReadyPlan& none = is_unfit ? unfit_plan_ : unadmitted_plan_;
    // For a reduction both answers are final.
    if (combines(call.collective) && layout->has_stable_handles) {
      call_cache_.add(call, none, *layout);
    }
    return pass_on(call, none.why_passed_on);
  }
  if (plan == nullptr) {
    std::unique_ptr<ReadyPlan> made = make_plan(key, problem_of(key, call, *layout, ranks_));
    if (made->footprint > PlanCache::max_bytes) {
      return run(*made, call, *layout);
    }
    call_cache_.clear();
    plan = &cache_.insert(std::move(made));
  }
  plan->last_used = calls_;
  if (layout->has_stable_handles && !plan->monitor) {
    call_cache_.add(call, *plan, *layout);
  }
  return run_monitored(*plan, call, *layout);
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
  admission_ = {};
}

}  // namespace collbench
