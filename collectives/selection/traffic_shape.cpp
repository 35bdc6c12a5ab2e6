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

double in_blocks(Bytes sum, Bytes block) {
  return std::round(100 * static_cast<double>(sum) / static_cast<double>(block)) / 100;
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
  return {in_blocks(most_in, largest), in_blocks(most_out, largest), in_blocks(total, largest)};
}

TrafficShape shape_of(const Problem& problem) {
  if (has_traffic(problem.collective)) {
    return shape_of(*problem.traffic);
  }
  if (!has_shares(problem.collective) || problem.largest_share() == 0) {
    return {};
  }
  const double sum = in_blocks(problem.share_offset(problem.ranks), problem.largest_share());
  return {sum, sum, sum};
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
