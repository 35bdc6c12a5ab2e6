#include "collectives/engine/payback/deferred_calibration.hpp"

#include <algorithm>
#include <array>

#include "collectives/calibration/calibration.hpp"
#include "collectives/engine/payback/call_costs.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// The probes take the nodes in turn.
constexpr Time calibration_per_node = std::chrono::milliseconds{500};
// Collectives that become a quarter faster then earn as much in the time that they have had.
constexpr int collectives_per_calibration = 4;

}  // namespace

DeferredCalibration::DeferredCalibration(const Communicator& all, Placement placement)
    : probes_{all.private_copy()}, placement_{std::move(placement)}, began_{now()} {}

Time DeferredCalibration::expected_time(int nodes) {
  return nodes * calibration_per_node;
}

bool DeferredCalibration::is_paid_for(int nodes, Time elapsed, Time in_collectives) {
  return elapsed >= payback_factor * expected_time(nodes) &&
         in_collectives >= collectives_per_calibration * expected_time(nodes);
}

bool DeferredCalibration::measure_if_paid_for(const Communicator& ranks) {
  const int size = ranks.size();
  std::unique_lock turn{turn_, std::defer_lock};
  const bool may_measure = size == probes_.size() && turn.try_lock() && !has_platform_;
  const Time::rep in_collectives = in_collectives_;
  std::array<std::int64_t, 4> sums{has_platform_ ? 1 : 0, may_measure ? 1 : 0,
                                   std::max((now() - began_).count(), in_collectives) / size,
                                   in_collectives / size};
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, sums.data(), 4, MPI_INT64_T, MPI_SUM, ranks.handle()));
  const auto [have_platform, are_free, mean_elapsed, mean_in_collectives] = sums;
  if (are_free < size ||
      !is_paid_for(placement_.nodes(), Time{mean_elapsed}, Time{mean_in_collectives})) {
    return have_platform == size;
  }
  platform_ = calibrate_on(probes_, placement_, Effort::quick);
  has_platform_ = true;
  return true;
}

}  // namespace collbench
