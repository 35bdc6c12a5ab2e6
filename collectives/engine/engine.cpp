#include "collectives/engine/engine.hpp"

#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {

Engine::Engine(MPI_Comm comm) : ranks_{Communicator::borrow(comm)} {}

void Engine::follow(std::shared_ptr<const Policy> policy, const std::vector<Rank>& members) {
  forget_plans();
  adaptation_.reset();
  backoffs_ = {};
  policy_ = std::move(policy);
  platform_ = policy_->platform_of(members);
  checks_for_devices_ = policy_->expects_device_buffers();
  for (const Collective collective : library_collectives()) {
    steers_[collective] = ranks_.size() > 1 && policy_->steers(collective);
  }
}

CallOutcome Engine::run_staged(const ReadyPlan& plan, const Arguments& call,
                               const CallLayout& layout) {
  if (checks_for_devices_ && ranks_.any(!lies_in_host_memory(plan, call, layout))) {
    return pass_on(call);
  }
  ++counts_.lines[call.collective].handled;
  staging_.run(plan, call, layout, ranks_.rank());
  return CallOutcome::served;
}

CallOutcome Engine::call_uncached(const Arguments& call) {
  const bool by_peer = has_traffic(call.collective);
  ++calls_;
  if (by_peer && backoffs_[call.collective].skips_this_call()) {
    return pass_on(call);
  }
  const std::optional<CallLayout> layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  if (!layout) {
    return pass_on(call);
  }
  PlanKey key = key_of(call, *layout);
  if (by_peer) {
    key.pattern = agree_on_pattern(call, *layout, ranks_);
  } else if (key.bytes == 0) {
    return finish_empty(call);
  }
  ReadyPlan* plan = cache_.find(key);
  if (by_peer) {
    backoffs_[call.collective].record(plan != nullptr && (plan->runnable || plan->monitor));
  }
  if ((combines(call.collective) && !can_combine(call, *layout)) ||
      (plan == nullptr && !admission_.admits(key, calls_))) {
    // For a reduction both answers are final.
    if (combines(call.collective) && layout->has_stable_handles) {
      call_cache_.add(call, pass_on_plan_, *layout);
    }
    return pass_on(call);
  }
  if (plan == nullptr) {
    std::unique_ptr<ReadyPlan> made = make_plan(key, call, *layout);
    if (made->footprint > PlanCache::max_bytes) {
      return run(*made, call, *layout);
    }
    call_cache_.clear();
    plan = &cache_.insert(std::move(made));
  }
  plan->last_used = calls_;
  if (!by_peer && layout->has_stable_handles && !plan->monitor) {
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

std::unique_ptr<ReadyPlan> Engine::make_plan(const PlanKey& key, const Arguments& call,
                                             const CallLayout& layout) {
  Problem problem{key.collective,   ranks_.size(),   key.root,    key.bytes,
                  key.element_size, key.commutative, key.in_place};
  if (has_traffic(key.collective)) {
    problem.traffic = exchange_traffic(call, layout, ranks_);
  }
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
  if (plan->runnable) {
    ++counts_.lines[key.collective].plans;
    counts_.lines[key.collective].families.insert(plan->variant.substr(0, plan->variant.find(':')));
  }
  return plan;
}

void Engine::forget_plans() {
  call_cache_.clear();
  cache_.clear();
  pinned_.clear();
  admission_ = {};
}

const Engine::Pinned& Engine::pin(const void* owner, const Arguments& call) {
  if (const auto known = pinned_.find(owner); known != pinned_.end()) {
    return known->second;
  }
  Pinned made;
  if (steers_[call.collective]) {
    made.layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  }
  if (made.layout && (has_traffic(call.collective) || made.layout->bytes > 0) &&
      (!combines(call.collective) || can_combine(call, *made.layout))) {
    made.plan = make_plan(key_of(call, *made.layout), call, *made.layout);
  }
  return pinned_[owner] = std::move(made);
}

CallOutcome Engine::run_pinned(const void* owner, const Arguments& call) {
  const auto& [layout, plan] = pin(owner, call);
  if (plan) {
    return run_monitored(*plan, call, *layout);
  }
  return layout && layout->bytes == 0 ? finish_empty(call) : pass_on(call);
}

std::string Engine::pinned_variant(const void* owner) const {
  const auto known = pinned_.find(owner);
  if (known == pinned_.end()) {
    return "";
  }
  return known->second.plan ? known->second.plan->variant : library_variant_name;
}

}  // namespace collbench
