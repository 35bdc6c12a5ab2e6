// The engine's part in leaving calls to the MPI library until our work for them is paid for.
#include <numeric>

#include "collectives/engine/engine.hpp"
#include "collectives/engine/plans/planning.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Starting MPI takes some hundred milliseconds, which pay for this much work.
constexpr Time opening_credit = 20ms;

}  // namespace

void Engine::open_accounts(Funds funds) {
  const bool has_credit = funds == Funds::opening_credit;
  set_up_debt_ =
      Debt{has_credit ? 0ns : payback_factor * (estimates_.set_up() + estimates_.plan())};
  // Counts that differ by pair need no window, and between nodes their own calls say what they pay.
  const bool counts_wait = !has_credit && !estimates_.spans_nodes();
  counts_debt_ = Debt{counts_wait ? payback_factor * estimates_.plan() : 0ns};
  unplanned_.debt = Debt{has_credit ? -payback_factor * opening_credit : 0ns};
  for (const Collective collective : steerable_collectives()) {
    is_waiting_[collective] = true;
  }
  pauses_ = {};
  dear_ops_ = {};
  is_awake_ = false;
}

void Engine::wake() {
  if (!is_awake_) {
    adopt(policy_->platform_of(members_));
  }
}

void Engine::adopt(Platform platform) {
  platform_ = std::move(platform);
  is_awake_ = true;
  steers_ = policy_->steered_on(platform_);
  pricing_cost_ = estimates_.pricing();
  for (const Collective collective : steerable_collectives()) {
    // A reduction that went to and fro between us and the library would keep changing its bits.
    const bool is_reviewed =
        policy_->is_chosen(collective) && !combines(collective) && estimates_.can_handling_matter();
    reviews_[collective] = is_reviewed ? HandlingReview{estimates_.agreement()} : HandlingReview{};
  }
}

void Engine::take_speeds(std::optional<Platform> measured) {
  if (!measured) {
    return;
  }
  calibration_.reset();
  forget_plans();
  counted_ = {};
  std::vector<Rank> own_numbers(members_.size());
  std::iota(own_numbers.begin(), own_numbers.end(), 0);
  estimates_ = CostEstimates{*measured, own_numbers};
  adopt(std::move(*measured));
}

bool Engine::is_set_up_paid_for(const Arguments& call) {
  const bool by_pair = has_traffic(call.collective);
  const std::optional<Bytes> bytes =
      by_pair ? 0 : bytes_of_call(call, ranks_.rank(), ranks_.size());
  const Time time = estimates_.library_call(call.collective, bytes.value_or(0));
  const std::int64_t unseen = estimates_.calls_between_looks(time);
  if ((by_pair ? counts_debt_ : set_up_debt_).is_settled_by((1 + unseen) * time)) {
    return true;
  }
  pauses_[call.collective] = {unseen, PassReason::not_paid_for};
  return false;
}

CallOutcome Engine::call_waiting(const Arguments& arguments) {
  const Collective collective = arguments.collective;
  if (policy_->is_chosen(collective)) {
    if (calibration_) {
      take_speeds(calibration_->platform_if_paid_for(ranks_));
    }
    if (calibration_) {
      calibration_->start_timing();
      pass_on(arguments, PassReason::not_calibrated);
      return CallOutcome::pass_on_and_report;
    }
    if (!is_set_up_paid_for(arguments)) {
      return pass_on(arguments, PassReason::not_paid_for);
    }
  }
  wake();
  is_waiting_[collective] = false;
  return call(arguments);
}

bool Engine::pauses_for_handling(const Arguments& call, const CallLayout& layout, Time time) {
  HandlingReview& review = reviews_[call.collective];
  if (!review.is_on()) {
    return false;
  }
  const std::int64_t calls =
      review.calls_to_pass_on(time, estimates_.handling(call.collective, layout), ranks_);
  if (calls > 0) {
    pauses_[call.collective] = {calls - 1, PassReason::dear_arguments};
    is_waiting_[call.collective] = true;
  }
  return calls > 0;
}

ReadyPlan* Engine::plan_if_paid_for(const PlanKey& key, const Arguments& call,
                                    const CallLayout& layout, Time time) {
  const auto problem = [&] { return problem_of(key, call, layout, ranks_); };
  if (ReadyPlan* const known = cache_.find(key)) {
    return is_pricing_paid_for(*known, time) ? &keep(make_priced_plan(key, problem())) : known;
  }
  const std::optional<bool> verdict = admission_.final_verdict(key);
  if (verdict == false) {
    return &unadmitted_plan_;
  }
  // A reduction that lost its plan to the cache's limits gets it back at once, to keep its bits.
  const bool must_pay = policy_->is_chosen(key.collective) && !verdict;
  if (must_pay && !unplanned_.debt.is_settled_by(time)) {
    return &unplanned_;
  }
  if (!admission_.admits(key, calls_)) {
    return nullptr;
  }
  if (must_pay) {
    unplanned_.debt.add(payback_factor * estimates_.plan());
  }
  // Adaptation was asked for, and needs plans to follow.
  if (!must_pay || policy_->adapts() || !policy_->needs_pricing(problem(), platform_)) {
    return &keep(make_plan(key, problem()));
  }
  // Pricing costs so much that only the calls that are to gain by it can pay for it.
  auto unpriced = std::make_unique<ReadyPlan>();
  unpriced->key = key;
  unpriced->why_passed_on = PassReason::not_paid_for;
  unpriced->debt = Debt{0ns};
  const bool is_paid_for = is_pricing_paid_for(*unpriced, time);
  return &keep(is_paid_for ? make_priced_plan(key, problem()) : std::move(unpriced));
}

// Pricing may have proved dearer since the plan's debt was set.
bool Engine::is_pricing_paid_for(ReadyPlan& plan, Time time) const {
  if (plan.debt.outlasts(time)) {
    plan.debt.pay(time);
    return false;
  }
  const Time rise = std::max(pricing_cost_ - plan.pricing_charged, Time::zero());
  plan.pricing_charged += rise;
  plan.debt.add(payback_factor * rise);
  return plan.debt.is_settled_by(time);
}

// Its cost varies too widely to be estimated. The rank that came last has waited for no other.
std::unique_ptr<ReadyPlan> Engine::make_priced_plan(const PlanKey& key, const Problem& problem) {
  const Time start = now();
  std::unique_ptr<ReadyPlan> plan = make_plan(key, problem);
  pricing_cost_ = std::max(-ranks_.max(start - now()), pricing_cost_ / 2);
  return plan;
}

}  // namespace collbench
