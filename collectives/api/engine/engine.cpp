#include "collectives/api/engine/engine.hpp"

#include "collectives/api/engine/planning.hpp"
#include "collectives/api/engine/policy.hpp"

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

int Engine::run_staged(const ReadyPlan& plan, const Arguments& call, const View& view) {
  if (checks_for_devices_ && ranks_.any(!lies_in_host_memory(plan, call, view))) {
    return pass_on(call);
  }
  ++tally_.lines[call.collective].handled;
  staging_.run(plan, call, view, ranks_.rank());
  return MPI_SUCCESS;
}

int Engine::call_anew(const Arguments& call) {
  const bool by_peer = has_traffic(call.collective);
  ++calls_;
  if (by_peer && backoffs_[call.collective].skips_this_call()) {
    return pass_on(call);
  }
  const std::optional<View> view = view_of(call, ranks_.rank(), ranks_.size());
  if (!view) {
    return pass_on(call);
  }
  PlanKey key = key_of(call, *view);
  if (by_peer) {
    key.pattern = agree_on_pattern(call, *view, ranks_);
  } else if (key.bytes == 0) {
    return finish_empty(call);
  }
  ReadyPlan* plan = cache_.find(key);
  if (by_peer) {
    backoffs_[call.collective].note(plan != nullptr && (plan->runnable || plan->watch));
  }
  if ((combines(call.collective) && !can_combine(call, *view)) ||
      (plan == nullptr && !admission_.admits(key, calls_))) {
    // For a reduction both answers are final.
    if (combines(call.collective) && view->is_lasting) {
      shortcuts_.add(call, declined_, *view);
    }
    return pass_on(call);
  }
  if (plan == nullptr) {
    std::unique_ptr<ReadyPlan> made = make_plan(key, call, *view);
    if (made->footprint > PlanCache::most_bytes) {
      return run(*made, call, *view);
    }
    shortcuts_.clear();
    plan = &cache_.insert(std::move(made));
  }
  plan->last_used = calls_;
  if (!by_peer && view->is_lasting && !plan->watch) {
    shortcuts_.add(call, *plan, *view);
  }
  return run_watched(*plan, call, *view);
}

// Not passed on: a library may send for 3 of an empty type what a peer with a count of 0 never
// receives.
int Engine::finish_empty(const Arguments& call) {
  ++tally_.lines[call.collective].handled;
  return MPI_SUCCESS;
}

int Engine::run_watched(ReadyPlan& plan, const Arguments& call, const View& view) {
  if (!plan.watch || !plan.watch->is_due()) {
    return run(plan, call, view);
  }
  adaptation_->start_timing();
  const int code = run(plan, call, view);
  if (adaptation_->finish_timing(*plan.watch)) {
    platform_ = adaptation_->platform();
    ++tally_.adaptations;
    forget_plans();
  }
  return code;
}

std::unique_ptr<ReadyPlan> Engine::make_plan(const PlanKey& key, const Arguments& call,
                                             const View& view) {
  Problem problem{key.collective,   ranks_.size(),   key.root,    key.bytes,
                  key.element_size, key.commutative, key.in_place};
  if (has_traffic(key.collective)) {
    problem.traffic = exchange_traffic(call, view, ranks_);
  }
  auto plan = std::make_unique<ReadyPlan>();
  plan->key = key;
  if (policy_->adapts() && platform_.nodes() > 1) {
    if (!adaptation_) {
      adaptation_.emplace(ranks_, platform_);
    }
    plan->watch = adaptation_->watch_for(busiest_rank(problem));
  }
  if (const auto variant = policy_->choose(problem, platform_)) {
    prepare_plan(*plan, *variant, problem, ranks_, platform_);
  }
  if (plan->runnable) {
    ++tally_.lines[key.collective].plans;
    tally_.lines[key.collective].families.insert(plan->variant.substr(0, plan->variant.find(':')));
  }
  return plan;
}

void Engine::forget_plans() {
  shortcuts_.clear();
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
    made.view = view_of(call, ranks_.rank(), ranks_.size());
  }
  if (made.view && (has_traffic(call.collective) || made.view->bytes > 0) &&
      (!combines(call.collective) || can_combine(call, *made.view))) {
    made.plan = make_plan(key_of(call, *made.view), call, *made.view);
  }
  return pinned_[owner] = std::move(made);
}

int Engine::run_pinned(const void* owner, const Arguments& call) {
  const auto& [view, plan] = pin(owner, call);
  if (plan) {
    return run_watched(*plan, call, *view);
  }
  return view && view->bytes == 0 ? finish_empty(call) : pass_on(call);
}

std::string Engine::pinned_variant(const void* owner) const {
  const auto known = pinned_.find(owner);
  if (known == pinned_.end()) {
    return "";
  }
  return known->second.plan ? known->second.plan->variant : "native";
}

}  // namespace collbench
