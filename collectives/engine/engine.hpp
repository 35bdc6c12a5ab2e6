#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/adaptation/adaptation.hpp"
#include "collectives/engine/arguments/staging.hpp"
#include "collectives/engine/call_counts.hpp"
#include "collectives/engine/counts/counted_calls.hpp"
#include "collectives/engine/payback/call_costs.hpp"
#include "collectives/engine/plans/admission.hpp"
#include "collectives/engine/plans/call_cache.hpp"
#include "collectives/engine/started_call.hpp"

namespace collbench {

class Policy;

// What is left to the caller of an engine.
enum class CallOutcome : std::uint8_t {
  served,
  pass_on,
  // Adaptation is timing the call, so Engine::finish_timing must follow it.
  pass_on_and_report,
};

// Serves the collectives of one communicator, for the library and the preload alike.
//
// MPI has all ranks make a communicator's collective calls in one order, one at a time. So this
// needs no lock, and as long as it decides only from what all ranks share, all decide alike.
// Its methods throw MpiError.
class Engine {
 public:
  // It passes everything on until it has a policy.
  explicit Engine(MPI_Comm comm);

  // `members` are this communicator's ranks as the policy's platform numbers them. A `measured`
  // platform replaces that one.
  void follow(std::shared_ptr<const Policy> policy, const std::vector<Rank>& members,
              const Platform* measured = nullptr);
  // What became of the communicator's calls before it had this engine.
  void take_over(const CallCounts& counts, const LibraryReductions& reductions);

  // What is not inlined gets a copy of the call. The compiler then keeps the original in registers,
  // and drops the branches for other collectives.
  [[gnu::always_inline]] CallOutcome call(const Arguments& call) {
    if (!steers_[call.collective]) {
      return pass_on(call, PassReason::not_steered);
    }
    if (has_traffic(call.collective)) {
      return call_with_counts(call);
    }
    if (is_short_with_user_operation(call)) [[unlikely]] {
      return pass_on(call, PassReason::dear_arguments);
    }
    const CallCache::CachedCall* const known = call_cache_.find(call);
    if (known != nullptr && known->plan->calls_until_review > 0) [[likely]] {
      --known->plan->calls_until_review;
      known->plan->last_used = ++calls_;
      return run(*known->plan, call, known->layout);
    }
    return combines(call.collective) || has_shares(call.collective) || !has_size(call.collective)
               ? call_inspected(Arguments{call})
               : call_by_size(call);
  }

  // Collective.
  void finish_timing();

  // A pinned plan is the caller's promise of the same arguments on all ranks at each run. It
  // lies outside the cache, so ranks may unpin it at different times.
  struct Pinned {
    std::optional<CallLayout> layout;
    std::unique_ptr<ReadyPlan> plan;
    // What `start_pinned` needs, until it has decided between a schedule and the MPI library.
    std::optional<Problem> undecided;
    std::shared_ptr<StartedCall> started;

    bool is_empty(const Arguments& call) const {
      return layout && layout->bytes == 0 && !has_traffic(call.collective);
    }
  };
  // Collective. Makes the plan unless it is there and up to date.
  Pinned& pin(const void* owner, const Arguments& call);
  CallOutcome run_pinned(const void* owner, const Arguments& call);
  // Waits for no other rank while the plan is up to date. `started` is set if there is something
  // of ours to wait for.
  CallOutcome start_pinned(const void* owner, const Arguments& call,
                           std::shared_ptr<StartedCall>& started);
  // Must come before anything that blocks in the MPI library, where no schedule advances: a peer
  // may be waiting for one. All ranks have started the same calls by then.
  void finish_started();
  void unpin(const void* owner) { pinned_.erase(owner); }
  std::string pinned_variant(const void* owner) const;

  // The application's communicator, borrowed.
  Communicator& ranks() { return ranks_; }
  const CallCounts& counts() const { return counts_; }
  const PlanCache& cache() const { return cache_; }

 private:
  [[gnu::always_inline]] CallOutcome pass_on(const Arguments& call, PassReason why) {
    ++counts_.lines[call.collective].passed_on_for[static_cast<std::size_t>(why)];
    return CallOutcome::pass_on;
  }

  [[gnu::always_inline]] CallOutcome run(const ReadyPlan& plan, const Arguments& call,
                                         const CallLayout& layout) {
    if (!plan.runnable) {
      return pass_on(call, plan.why_passed_on);
    }
    if (!layout.is_direct || checks_for_devices_) [[unlikely]] {
      return run_staged(plan, Arguments{call}, layout);
    }
    ++counts_.lines[call.collective].handled;
    plan.runnable->run({call.send.buffer, call.output(), call.send.type, call.op});
    return CallOutcome::served;
  }

  [[gnu::always_inline]] CallOutcome call_with_counts(const Arguments& call) {
    ++calls_;
    if (CountedCalls* const counted = counted_[call.collective].get()) [[likely]] {
      counted->count_call();
      if (counted->backoff.skips_this_call()) {
        return pass_on(call, PassReason::counts_not_compared);
      }
      if (const LocalPlans::Entry* known = counted->plans.find(call)) {
        return run(known->plan, call, known->layout);
      }
    }
    return call_with_new_counts(Arguments{call});
  }

  // A user's operation has to be inspected at each call, which within a node costs more than a
  // short one gains. The handle may have been freed, but it never comes to mean one of MPI's own.
  [[gnu::always_inline]] bool is_short_with_user_operation(const Arguments& call) const {
    constexpr int min_count = 512;
    return combines(call.collective) && !has_shares(call.collective) &&
           call.op == user_operations_[call.collective] && call.send.count < min_count;
  }

  // Equal blocks that are only moved need their types inspected only if a plan is to run.
  [[gnu::always_inline]] CallOutcome call_by_size(const Arguments& call) {
    const PlanKey key{.collective = call.collective,
                      .root = call.root,
                      .bytes = bytes_of_call(call, ranks_.rank(), ranks_.size()),
                      .in_place = is_planned_in_place(call.collective) && call.in_place()};
    ReadyPlan* const plan = cache_.find(key);
    if (plan == nullptr) {
      return key.bytes > 0 ? call_of_new_size(PlanKey{key}, Arguments{call})
                           : call_inspected(Arguments{call});
    }
    if (plan->runnable || plan->monitor || plan->calls_until_review == 0 ||
        (!plan->paused && !has_derived_type(Arguments{call}, ranks_.rank()))) {
      return call_inspected(Arguments{call});
    }
    --plan->calls_until_review;
    plan->last_used = ++calls_;
    return pass_on(call, plan->why_passed_on);
  }

  // These six are in payback/waiting_plans.cpp.
  bool admits(const PlanKey& key);
  std::unique_ptr<ReadyPlan> plan_if_admitted(const PlanKey& key, const Arguments& call,
                                              const CallLayout& layout);
  std::unique_ptr<ReadyPlan> plan_when_paid_for(const PlanKey& key, const Arguments& call,
                                                const CallLayout& layout);
  bool takes_for_good(const CallLayout& layout, Time unpaid);
  void review(ReadyPlan& plan, const CallLayout& layout);
  bool has_dear_arguments(const CallLayout& layout) const;

  // These four are in counts/counted_calls.cpp.
  void begin_counting(Collective collective);
  CallOutcome call_with_new_counts(const Arguments& call);
  CallOutcome compare_and_call(PlanKey key, const std::shared_ptr<const Traffic>& own,
                               const Arguments& call, const CallLayout& layout);
  std::unique_ptr<ReadyPlan> plan_one_call(const Problem& problem);

  CallOutcome run_staged(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  CallOutcome call_inspected(const Arguments& call);
  CallOutcome call_of_new_size(const PlanKey& key, const Arguments& call);
  CallOutcome call_new_plan(std::unique_ptr<ReadyPlan> made, const Arguments& call,
                            const CallLayout& layout);
  CallOutcome call_planned(ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  CallOutcome pass_on_for_good(const Arguments& call, const CallLayout& layout, PassReason why);
  CallOutcome run_monitored(ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  CallOutcome finish_empty(const Arguments& call);
  std::unique_ptr<ReadyPlan> make_plan(const PlanKey& key, const Problem& problem);
  void count_plan(Collective collective, const ReadyPlan& plan);
  bool is_any_on_a_device(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  void forget_plans();

  // Declared before the plans, which use it.
  Communicator ranks_;
  bool checks_for_devices_ = false;
  ByCollective<bool> steers_;
  ByCollective<bool> may_wait_;
  // The last one seen, where short calls with one are passed on.
  ByCollective<MPI_Op> user_operations_;
  CallCosts costs_;
  Time unpaid_pricing_{};
  std::int64_t calls_ = 0;
  CallCounts counts_;
  std::shared_ptr<const Policy> policy_;
  Platform platform_;
  std::optional<Adaptation> adaptation_;
  // Of the call that is being timed.
  CallTimeMonitor* timed_ = nullptr;
  PlanCache cache_;
  std::map<const void*, Pinned> pinned_;
  CallCache call_cache_{ranks_.size()};
  // The call cache points to these for calls that will never get a plan.
  std::map<PassReason, ReadyPlan> no_plans_;
  Admission admission_;
  ByCollective<std::unique_ptr<CountedCalls>> counted_;
  Staging staging_;
};

}  // namespace collbench
