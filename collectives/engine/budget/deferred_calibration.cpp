#include "collectives/engine/budget/deferred_calibration.hpp"

#include <array>

#include "collectives/base/errors.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/engine/budget/cost_estimates.hpp"
#include "collectives/runtime/mpi/channel.hpp"

namespace collbench {
namespace {

// A program with less in collectives than this many calibrations would be slow to win one back.
constexpr int collectives_per_calibration = 4;
// A communicator of some ranks waits longer, since one of all would measure for it too.
constexpr int patience_of_a_part = 2;

}  // namespace

DeferredCalibration::DeferredCalibration(CalibrationFund& fund, const Platform& unmeasured,
                                         const std::vector<Rank>& members)
    : fund_{fund}, unmeasured_{unmeasured}, members_{members} {}

// The least of any rank, which leaves out the time spent waiting for a late one.
DeferredCalibration::Savings DeferredCalibration::agree_on_savings(const Communicator& ranks) {
  std::unique_lock lock{fund_.mutex_};
  std::array<std::int64_t, 4> least{fund_.in_collectives_, now().count() - fund_.began_,
                                    fund_.platform_id_, -fund_.platform_id_};
  lock.unlock();
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN,
                           ranks.handle()));
  // In a simulation or a program with threads, the calls may add up to more than the clock shows.
  return {Time{least[0]}, Time{std::max(least[0], least[1])},
          least[2] != 0 && least[2] == -least[3]};
}

std::optional<Platform> DeferredCalibration::platform_if_paid_for(Communicator& ranks) {
  if (++calls_ != next_look_) {
    return std::nullopt;
  }
  next_look_ += min_calls_between_looks + calls_ / 4;
  const Savings savings = agree_on_savings(ranks);
  const Time cost = quick_calibration_time(unmeasured_.subset(members_).nodes()) *
                    (has_all_ranks() ? 1 : patience_of_a_part);
  const bool is_paid_for = savings.in_all >= payback_factor * cost &&
                           savings.in_collectives >= collectives_per_calibration * cost;
  return savings.has_platform || is_paid_for ? obtain(savings, ranks) : std::nullopt;
}

std::optional<Platform> DeferredCalibration::platform_now(Communicator& ranks) {
  return obtain(agree_on_savings(ranks), ranks);
}

std::optional<Platform> DeferredCalibration::obtain(const Savings& savings, Communicator& ranks) {
  if (savings.has_platform) {
    return fund_.platform_->subset(members_);
  }
  Platform measured;
  try {
    connect(ranks);
    measured = calibrate(ranks, find_placement(ranks), Effort::quick);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
  const std::int64_t id = ranks.max(now().count());
  const std::lock_guard lock{fund_.mutex_};
  fund_.in_collectives_ = 0;
  fund_.began_ = now().count();
  if (has_all_ranks() && !fund_.platform_) {
    std::vector<Rank> in_policy_order(members_.size());
    for (Rank rank = 0; rank < ranks.size(); ++rank) {
      in_policy_order[members_[rank]] = rank;
    }
    fund_.platform_ = measured.subset(in_policy_order);
    fund_.platform_id_ = id;
  }
  return measured;
}

}  // namespace collbench
