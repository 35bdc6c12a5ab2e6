#include "collectives/engine/engine.hpp"

#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {

Engine::Engine(MPI_Comm comm) : ranks_{Communicator::borrow(comm)} {}

void Engine::follow(std::shared_ptr<const Policy> policy, std::vector<Rank> members, Funds funds) {
  if (policy_) {
    forget_plans();
    adaptation_.reset();
    calibration_.reset();
    counted_ = {};
  }
  policy_ = std::move(policy);
  members_ = std::move(members);
  checks_for_devices_ = policy_->expects_device_buffers();
  steers_ = ranks_.size() > 1 ? policy_->steered() : ByCollective<bool>{};
  estimates_ = CostEstimates{policy_->platform(), members_};
  if (CalibrationFund* const fund = policy_->calibration_fund();
      fund != nullptr && estimates_.spans_nodes()) {
    calibration_.emplace(*fund, policy_->platform(), members_);
  }
  open_accounts(funds);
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
  const bool is_chosen = policy_->is_chosen(call.collective);
  // Only a user's operation takes derived types, and all ranks see whether it is one.
  if (is_chosen && combines(call.collective) && !is_predefined(call.op) &&
      estimates_.can_handling_matter()) {
    dear_ops_[call.collective] = call.op;
    return pass_on(call, PassReason::arguments);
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
  const Time time = is_chosen ? estimates_.library_call(call.collective, key.bytes) : Time::zero();
  if (pauses_for_handling(call, *layout, time)) {
    return pass_on(call, PassReason::dear_arguments);
  }
  ReadyPlan* const plan = combines(call.collective) && !can_combine(call, *layout)
                              ? &unfit_plan_
                              : plan_if_paid_for(key, call, *layout, time);
  if (plan == nullptr) {
    return pass_on(call, PassReason::not_worth_a_plan);
  }
  plan->last_used = calls_;
  // A review must see each call that is packed.
  if (layout->has_stable_handles && !plan->monitor &&
      (layout->is_direct || !reviews_[call.collective].is_on())) {
    call_cache_.add(call, *plan, *layout, time);
  }
  return run_monitored(*plan, call, *layout);
}

ReadyPlan& Engine::keep(std::unique_ptr<ReadyPlan> plan) {
  call_cache_.clear();
  return cache_.insert(std::move(plan));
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
  if (calibration_) {
    calibration_->finish_timing();
  } else if (adaptation_->finish_timing(*timed_)) {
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
