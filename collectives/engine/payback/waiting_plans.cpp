// The engine's part in leaving calls of one size to the MPI library: until they have paid for the
// cost model's choice, and while their arguments cost more than a plan gains.
#include "collectives/engine/engine.hpp"
#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {
namespace {

// Copying less is lost in a call's latency. What shows then is asking MPI about a type, and only
// within a node.
constexpr Bytes shortest_dear_copy = 4 * KiB;
// A vote on the arguments comes after so many bytes or calls. That is too rare to show, and soon
// enough for little to be lost when the arguments change.
constexpr Bytes bytes_per_vote = 4 * MiB;
constexpr std::int64_t max_calls_per_vote = 1024;
// What the choices for inexact reductions may cost a communicator in all, beyond their calls' time.
constexpr Time max_unpaid_pricing = std::chrono::milliseconds{50};

bool has_gaps(const CallLayout& layout) {
  return !layout.send.is_plain() || !layout.receive.is_plain();
}

}  // namespace

bool Engine::admits(const PlanKey& key) {
  const std::int64_t price = may_wait_[key.collective] ? payback_factor * costs_.plan() /
                                                             costs_.call(key.collective, key.bytes)
                                                       : 0;
  return admission_.admits(key, calls_, std::max(price, Admission::min_calls_per_plan));
}

std::unique_ptr<ReadyPlan> Engine::plan_if_admitted(const PlanKey& key, const Arguments& call,
                                                    const CallLayout& layout) {
  // A reduction that lost its plan to the cache's limits gets it back at once.
  const bool was_admitted = admission_.has_admitted(key);
  if (!admits(key)) {
    return nullptr;
  }
  return was_admitted ? make_plan(key, problem_of(key, call, layout, ranks_))
                      : plan_when_paid_for(key, call, layout);
}

std::unique_ptr<ReadyPlan> Engine::plan_when_paid_for(const PlanKey& key, const Arguments& call,
                                                      const CallLayout& layout) {
  const Problem problem = problem_of(key, call, layout, ranks_);
  if (!may_wait_[key.collective]) {
    return make_plan(key, problem);
  }
  const Time pricing = policy_->needs_pricing(problem, platform_) ? costs_.pricing() : Time::zero();
  const Time time = costs_.call(key.collective, key.bytes);
  if (key.arithmetic != Arithmetic::exact) {
    if (takes_for_good(layout, std::max(pricing - time, Time::zero()))) {
      return make_plan(key, problem);
    }
    admission_.withdraw(key);
    return nullptr;
  }
  return std::make_unique<ReadyPlan>(
      ReadyPlan{.key = key,
                .why_passed_on = PassReason::not_paid_for,
                .calls_until_review = payback_factor * pricing / time,
                .awaits_choice = true});
}

// Whichever side serves the first call must serve all, so there is no waiting for more.
bool Engine::takes_for_good(const CallLayout& layout, Time unpaid) {
  if (unpaid_pricing_ + unpaid > max_unpaid_pricing ||
      (layout.arithmetic == Arithmetic::user_defined && costs_.does_packing_show() &&
       ranks_.any(has_gaps(layout)))) {
    return false;
  }
  unpaid_pricing_ += unpaid;
  return true;
}

// A rank sees only its own datatypes, so the ranks vote on the calls since the last vote.
void Engine::review(ReadyPlan& plan, const CallLayout& layout) {
  plan.calls_until_review = ReadyPlan::never;
  if (combines(plan.key.collective) || !costs_.does_packing_show() ||
      (!plan.runnable && !plan.paused) || !has_size(plan.key.collective)) {
    return;
  }
  const bool was_dear = std::exchange(plan.had_dear_arguments, false);
  if (ranks_.any(was_dear || has_dear_arguments(layout)) != (plan.paused != nullptr)) {
    std::swap(plan.runnable, plan.paused);
    plan.why_passed_on = PassReason::dear_arguments;
    call_cache_.clear();
  }
  plan.calls_until_review = std::min(bytes_per_vote / plan.key.bytes, max_calls_per_vote);
}

bool Engine::has_dear_arguments(const CallLayout& layout) const {
  if (layout.bytes >= shortest_dear_copy) {
    return !layout.is_direct;
  }
  return !costs_.spans_nodes() && (!layout.has_stable_handles || has_gaps(layout));
}

}  // namespace collbench
