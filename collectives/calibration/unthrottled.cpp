#include <algorithm>

#include "collectives/calibration/calibration.hpp"
#include "collectives/calibration/probes.hpp"

namespace collbench {

UnthrottledCosts measure_unthrottled(const Communicator& ranks) {
  UnthrottledCosts costs;
  for (Bytes size = 0; size <= largest_probe; size = std::max(4 * size, Bytes{64})) {
    costs.message.points.push_back({size, Time{1}});
    costs.combine.points.push_back({size, ranks.is_first() ? probe_combine(size) : Time{}});
  }
  if (ranks.size() > 1) {
    take_turn(ranks, 0, 1, echo, [&] {
      for (auto& [size, time] : costs.message.points) {
        time = probe_message(ranks, 1, size);
      }
    });
    rest_until_all_arrive(ranks);
  }
  // Noise only adds time, and no size costs more than a larger one.
  for (CostCurve* curve : {&costs.message, &costs.combine}) {
    for (std::size_t i = curve->points.size() - 1; i > 0; --i) {
      curve->points[i - 1].time = std::min(curve->points[i - 1].time, curve->points[i].time);
    }
  }
  return {{ranks.broadcast_list(costs.message.points)},
          {ranks.broadcast_list(costs.combine.points)}};
}

Platform unthrottled_platform(const UnthrottledCosts& costs, int ranks) {
  // The best rate at any size, so that bounds from it hold at all sizes.
  const auto peak = [](const CostCurve& curve) {
    Rate best;
    for (const auto& [size, time] : curve.points) {
      best = std::max(best, Rate::of(size, time));
    }
    return best;
  };
  Platform platform = nominal_platform(ranks);
  for (RankSpeed& speed : platform.speeds) {
    speed.send_overhead = speed.receive_overhead = costs.message(0) / 2;
    speed.latency = {};
    speed.link = peak(costs.message);
    speed.combine = peak(costs.combine);
  }
  return platform;
}

}  // namespace collbench
