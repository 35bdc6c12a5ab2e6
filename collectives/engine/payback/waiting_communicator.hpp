#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/call_counts.hpp"
#include "collectives/engine/payback/call_costs.hpp"
#include "collectives/engine/plans/library_reductions.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

class DeferredCalibration;
class Engine;
class Policy;
class SetUpCredit;

// Stands in for a communicator's engine until its calls have paid for setting one up, and for
// measuring the speeds if those are unknown. It is small, because even making an engine shows
// beside making a communicator. All ranks count the same calls, so all stop waiting at the same.
class WaitingCommunicator {
 public:
  // `members` are the communicator's ranks on the policy's platform.
  WaitingCommunicator(MPI_Comm comm, std::shared_ptr<const Policy> policy,
                      std::vector<Rank> members, SetUpCredit& credit);

  // Collective. The code of `pass_on`, or nothing once the call is to go to an engine.
  template <class PassOn>
  [[gnu::always_inline]] std::optional<int> pass_on_if_waiting(const Arguments& call,
                                                               PassOn pass_on) {
    bool may_gain_later = steered_[call.collective];
    if (may_gain_later) {
      const Bytes bytes = std::max(bytes_of_call(call, rank_, ranks_), Bytes{0});
      owed_ -= costs_.call(call.collective, bytes);
      if ((owed_ <= Time::zero() || credit_ != nullptr || costs_.spans_nodes()) &&
          has_waited_enough(call.collective, bytes)) {
        return std::nullopt;
      }
      if (combines(call.collective)) {
        const Arithmetic arithmetic = arithmetic_of(call.send.type, call.op, ranks_);
        reductions_.add(call.collective, bytes, arithmetic);
        // An inexact reduction that the library has served stays there.
        may_gain_later = arithmetic == Arithmetic::exact;
      }
    }
    ++passed_on_[call.collective];
    if (calibration_ == nullptr || !may_gain_later) {
      return pass_on();
    }
    // This time is what pays for a calibration.
    const Time entered = now();
    const int code = pass_on();
    add_time(now() - entered);
    return code;
  }

  // Gives it the policy, and what has happened so far.
  void hand_over_to(Engine& engine) const;
  void add_to(CallCounts& counts) const;

 private:
  bool has_waited_enough(Collective collective, Bytes bytes);
  void add_time(Time in_collective);

  MPI_Comm comm_;
  Rank rank_ = 0;
  int ranks_;
  std::shared_ptr<const Policy> policy_;
  ByCollective<bool> steered_;
  std::vector<Rank> members_;
  CallCosts costs_;
  // Until the first call has asked it.
  SetUpCredit* credit_ = nullptr;
  // Where the speeds are unknown.
  DeferredCalibration* calibration_;
  // By CallCosts: until the set-up, or until the ranks next ask whether to calibrate.
  Time owed_{};
  Time period_{};
  int calls_overdue_ = 0;
  LibraryReductions reductions_;
  ByCollective<std::int64_t> passed_on_;
};

}  // namespace collbench
