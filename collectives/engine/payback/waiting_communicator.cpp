#include "collectives/engine/payback/waiting_communicator.hpp"

#include "collectives/engine/engine.hpp"
#include "collectives/engine/payback/set_up_credit.hpp"
#include "collectives/engine/policy.hpp"

namespace collbench {
namespace {

// A call with so long on the wire may gain more than a set-up costs.
constexpr Time long_transfer = std::chrono::milliseconds{1};

}  // namespace

WaitingCommunicator::WaitingCommunicator(MPI_Comm comm, std::shared_ptr<const Policy> policy,
                                         std::vector<Rank> members, SetUpCredit& credit)
    : comm_{comm},
      ranks_{static_cast<int>(members.size())},
      policy_{std::move(policy)},
      steered_{policy_->steered()},
      members_{std::move(members)},
      costs_{policy_->platform(), members_},
      calibration_{costs_.spans_nodes() ? policy_->deferred_calibration() : nullptr} {
  check_mpi(PMPI_Comm_rank(comm, &rank_));
  if (policy_->lets_calls_wait()) {
    credit_ = &credit;
    owed_ = period_ = payback_factor * costs_.set_up();
  }
}

bool WaitingCommunicator::has_waited_enough(Collective collective, Bytes bytes) {
  if (SetUpCredit* const credit = std::exchange(credit_, nullptr)) {
    const bool has_speeds = calibration_ == nullptr || calibration_->has_platform();
    // Only with threads can some ranks have the speeds and others not.
    if ((has_speeds || policy_->has_threads()) &&
        credit->grants(comm_, members_, has_speeds, policy_->has_threads())) {
      return true;
    }
  }
  // No rank knows the size of a call whose counts differ by pair.
  const bool may_be_long =
      costs_.spans_nodes() &&
      (has_traffic(collective) || costs_.transfer(collective, bytes) >= long_transfer);
  if (calibration_ == nullptr) {
    return may_be_long || owed_ <= Time::zero();
  }
  if (has_traffic(collective)) {
    owed_ -= long_transfer;
  }
  if (owed_ > Time::zero()) {
    return false;
  }
  // Asking holds the ranks together. Between calls with a root, that stops the root from running
  // ahead into the next, and so costs as much as a whole call.
  if (has_root(collective) && ++calls_overdue_ < payback_factor) {
    return false;
  }
  calls_overdue_ = 0;
  owed_ = period_ += period_ / 2;
  return calibration_->measure_if_paid_for(Communicator::borrow(comm_));
}

void WaitingCommunicator::add_time(Time in_collective) {
  calibration_->add_time_in_collectives(in_collective);
}

void WaitingCommunicator::hand_over_to(Engine& engine) const {
  engine.follow(policy_, members_, calibration_ != nullptr ? &calibration_->platform() : nullptr);
  CallCounts counts;
  add_to(counts);
  engine.take_over(counts, reductions_);
}

void WaitingCommunicator::add_to(CallCounts& counts) const {
  const PassReason waiting =
      calibration_ != nullptr ? PassReason::not_calibrated : PassReason::not_paid_for;
  for (const Collective collective : steerable_collectives()) {
    if (passed_on_[collective] > 0) {
      const PassReason why = steered_[collective] ? waiting : PassReason::not_steered;
      counts.lines[collective].passed_on_for[static_cast<std::size_t>(why)] +=
          passed_on_[collective];
    }
  }
}

}  // namespace collbench
