#include "collectives/selection/traffic_shape.hpp"

#include <algorithm>
#include <cmath>

namespace collbench {
namespace {

Bytes largest_travelling_block(const Traffic& traffic) {
  Bytes largest = 0;
  for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
    for (const Block& block : traffic.sent_by(rank)) {
      largest = std::max(largest, block.peer == rank ? 0 : block.size);
    }
  }
  return largest;
}

}  // namespace

TrafficShape shape_of(const Traffic& traffic) {
  const Bytes largest = largest_travelling_block(traffic);
  if (largest == 0) {
    return {};
  }
  Bytes most_in = 0;
  Bytes most_out = 0;
  Bytes total = 0;
  for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
    const Bytes kept = traffic.at_sender(rank, rank).size;
    most_in = std::max(most_in, traffic.total_received(rank) - kept);
    most_out = std::max(most_out, traffic.total_sent(rank) - kept);
    total += traffic.total_sent(rank) - kept;
  }
  const auto in_blocks = [&](Bytes sum) {
    return std::round(100 * static_cast<double>(sum) / static_cast<double>(largest)) / 100;
  };
  return {in_blocks(most_in), in_blocks(most_out), in_blocks(total)};
}

double shape_distance(const TrafficShape& one, const TrafficShape& other) {
  double distance = 1;
  for (const auto figure : {&TrafficShape::fan_in, &TrafficShape::fan_out, &TrafficShape::total}) {
    distance = std::max({distance, one.*figure / other.*figure, other.*figure / one.*figure});
  }
  return distance;
}

Bytes rule_size(const Problem& problem) {
  return has_traffic(problem.collective) ? largest_travelling_block(*problem.traffic)
                                         : problem.largest_share();
}

}  // namespace collbench
