// The engine's part of a PlannedCall.
#include "collectives/engine/engine.hpp"
#include "collectives/engine/plans/planning.hpp"

namespace collbench {

Engine::Pinned& Engine::pin(const void* owner, const Arguments& call) {
  if (const auto known = pinned_.find(owner); known != pinned_.end()) {
    return known->second;
  }
  finish_started();
  Pinned made;
  if (steers_[call.collective]) {
    made.layout = layout_of_call(call, ranks_.rank(), ranks_.size());
  }
  if (made.layout && !made.is_empty(call) &&
      (!combines(call.collective) || can_combine(call, *made.layout))) {
    const PlanKey key = key_of(call, *made.layout, ranks_.size());
    Problem problem = problem_of(key, call, *made.layout, ranks_);
    made.plan = make_plan(key, problem);
    if (made.plan->runnable && !is_any_on_a_device(*made.plan, call, *made.layout)) {
      made.undecided = std::move(problem);
    }
  }
  return pinned_[owner] = std::move(made);
}

CallOutcome Engine::run_pinned(const void* owner, const Arguments& call) {
  finish_started();
  const Pinned& pinned = pin(owner, call);
  if (pinned.plan) {
    return run_monitored(*pinned.plan, call, *pinned.layout);
  }
  return pinned.is_empty(call) ? finish_empty(call) : pass_on(call, PassReason::not_steered);
}

CallOutcome Engine::start_pinned(const void* owner, const Arguments& call,
                                 std::shared_ptr<StartedCall>& started) {
  Pinned& pinned = pin(owner, call);
  if (const std::optional<Problem> problem = std::exchange(pinned.undecided, std::nullopt)) {
    if (auto compiled = schedule_to_start(*pinned.plan, *problem, ranks_, platform_)) {
      pinned.started = std::make_shared<StartedCall>(std::move(compiled));
    }
  }
  if (!pinned.started) {
    return pinned.is_empty(call)
               ? finish_empty(call)
               : pass_on(call, pinned.plan ? pinned.plan->why_passed_on : PassReason::not_steered);
  }
  ++counts_.lines[call.collective].handled;
  pinned.started->start(*pinned.plan, call, *pinned.layout);
  started = pinned.started;
  return CallOutcome::served;
}

void Engine::finish_started() {
  if (!StartedCall::is_any_in_flight()) {
    return;
  }
  for (const auto& [owner, pinned] : pinned_) {
    if (pinned.started) {
      pinned.started->wait();
    }
  }
}

std::string Engine::pinned_variant(const void* owner) const {
  const auto known = pinned_.find(owner);
  if (known == pinned_.end()) {
    return "";
  }
  return known->second.plan ? known->second.plan->variant : library_variant_name;
}

}  // namespace collbench
