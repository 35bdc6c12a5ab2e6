#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/adaptation/adaptation.hpp"
#include "collectives/engine/arguments/staging.hpp"
#include "collectives/engine/call_counts.hpp"
#include "collectives/engine/counts/counted_calls.hpp"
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

  // `members` are this communicator's ranks as the policy's platform numbers them.
  void follow(std::shared_ptr<const Policy> policy, const std::vector<Rank>& members);

  [[gnu::always_inline]] CallOutcome call(const Arguments& call) {
    if (!steers_[call.collective]) {
      return pass_on(call, PassReason::not_steered);
    }
    if (has_traffic(call.collective)) {
      return call_with_counts(call);
    }
    if (const CallCache::CachedCall* known = call_cache_.find(call)) [[likely]] {
      known->plan->last_used = ++calls_;
      return run(*known->plan, call, known->layout);
    }
    return call_uncached(call);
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
      return run_staged(plan, call, layout);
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
    return call_with_new_counts(call);
  }

  // These four are in counts/counted_calls.cpp.
  void begin_counting(Collective collective);
  CallOutcome call_with_new_counts(const Arguments& call);
  CallOutcome compare_and_call(PlanKey key, const std::shared_ptr<const Traffic>& own,
                               const Arguments& call, const CallLayout& layout);
  std::unique_ptr<ReadyPlan> plan_one_call(const Problem& problem);

  CallOutcome run_staged(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  CallOutcome call_uncached(const Arguments& call);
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
  ReadyPlan unfit_plan_{.why_passed_on = PassReason::arguments};
  ReadyPlan unadmitted_plan_{.why_passed_on = PassReason::not_worth_a_plan};
  Admission admission_;
  ByCollective<std::unique_ptr<CountedCalls>> counted_;
  Staging staging_;
};

}  // namespace collbench
