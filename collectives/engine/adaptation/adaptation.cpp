#include "collectives/engine/adaptation/adaptation.hpp"

#include <algorithm>
#include <array>

#include "collectives/base/errors.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

constexpr Bytes min_monitored = 16 * KiB;
// However unsteady the calls, measuring comes to take no more than one part in so many.
constexpr int max_patience = 32;
// A quiet spell of so many measurements' length restores trust.
constexpr int quiet_spell = 2 * max_patience;

// Within the noise of a measurement made in mid-run.
bool is_same_rate(Rate one, Rate other) {
  return 3 * std::max(one, other).bytes_per_second <= 4 * std::min(one, other).bytes_per_second;
}

// A rate that has not clearly changed keeps its figure, so that plans stay valid.
Rate steadied(Rate measured, Rate original, Rate known) {
  if (is_same_rate(measured, original)) {
    return original;
  }
  return is_same_rate(measured, known) ? known : measured;
}

}  // namespace

Adaptation::Adaptation(const Communicator& ranks, Platform original)
    : ranks_{ranks}, original_{std::move(original)}, platform_{original_}, measured_at_{now()} {
  std::array<Time, 5> costs;
  for (Time& cost : costs) {
    const Time start = now();
    ranks_.barrier();
    ranks_.max(start);
    cost = now() - start;
  }
  timing_cost_ = ranks_.max(std::ranges::min(costs));
}

std::unique_ptr<CallTimeMonitor> Adaptation::monitor_for(Bytes busiest_rank) const {
  return busiest_rank >= min_monitored && original_.nodes() > 1
             ? std::make_unique<CallTimeMonitor>(timing_cost_)
             : nullptr;
}

void Adaptation::start_timing() {
  ranks_.barrier();
  started_ = now();
}

bool Adaptation::finish_timing(CallTimeMonitor& monitor) {
  const Time end = now();
  std::int64_t longest[] = {(end - started_).count(), (end - measured_at_).count()};
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, longest, 2, MPI_INT64_T, MPI_MAX, ranks_.handle()));
  const Time since_measuring{longest[1]};
  const bool has_changed = monitor.has_changed_after(Time{longest[0]});
  const bool was_quiet = since_measuring >= quiet_spell * measuring_cost_;
  // A plan that spares a slow link may run no faster when the link recovers, so look anyway.
  const bool is_worth_it = has_changed ? since_measuring >= patience_ * measuring_cost_
                                       : was_quiet && platform_ != original_;
  if (!is_worth_it) {
    return false;
  }
  if (has_changed) {
    monitor.accept();
  }
  patience_ = was_quiet ? 1 : std::min(2 * patience_, max_patience);
  return measure();
}

bool Adaptation::measure() {
  const Time start = now();
  Platform measured;
  try {
    // The probes listen for any tag, so they cannot share a channel.
    measured = measure_links(ranks_.private_copy(), original_);
  } catch (const Unsupported&) {
    return false;
  }
  measuring_cost_ = ranks_.max(now() - start);
  measured_at_ = now();

  Platform found = original_;
  for (Rank rank = 0; rank < found.ranks(); ++rank) {
    found.speeds[rank].link =
        steadied(measured[rank].link, original_[rank].link, platform_[rank].link);
  }
  for (std::size_t rack = 0; rack < found.racks.size(); ++rack) {
    found.racks[rack].uplink = steadied(measured.racks[rack].uplink, original_.racks[rack].uplink,
                                        platform_.racks[rack].uplink);
  }
  if (found != original_) {
    found.pairs.clear();
  }
  return std::exchange(platform_, found) != found;
}

}  // namespace collbench
