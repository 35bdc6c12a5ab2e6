#include "collectives/selection/traffic_shape.hpp"

#include <algorithm>
#include <cmath>

namespace collbench {
namespace {

double in_blocks(Bytes sum, Bytes block) {
  return std::round(100 * static_cast<double>(sum) / static_cast<double>(block)) / 100;
}

TrafficShape shape_by(const TrafficSummary& summary) {
  const Bytes largest = summary.largest_block;
  if (largest == 0) {
    return {};
  }
  return {in_blocks(summary.max_in, largest), in_blocks(summary.max_out, largest),
          in_blocks(summary.total, largest)};
}

}  // namespace

TrafficSummary summary_at(const Traffic& traffic, Rank rank) {
  TrafficSummary summary;
  for (const Block& block : traffic.sent_by(rank)) {
    if (block.peer != rank) {
      summary.largest_block = std::max(summary.largest_block, block.size);
      summary.total += block.size;
      ++summary.blocks;
    }
  }
  summary.max_out = summary.total;
  summary.max_in = traffic.total_received(rank) - traffic.at_receiver(rank, rank).size;
  return summary;
}

TrafficSummary joined(const TrafficSummary& one, const TrafficSummary& other) {
  return {std::max(one.largest_block, other.largest_block), std::max(one.max_in, other.max_in),
          std::max(one.max_out, other.max_out), one.total + other.total, one.blocks + other.blocks};
}

TrafficSummary summary_of(const Traffic& traffic) {
  TrafficSummary summary;
  for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
    summary = joined(summary, summary_at(traffic, rank));
  }
  return summary;
}

TrafficSummary summary_of(const Problem& problem) {
  return problem.summary ? *problem.summary : summary_of(*problem.traffic);
}

TrafficShape shape_of(const Traffic& traffic) {
  return shape_by(summary_of(traffic));
}

TrafficShape shape_of(const Problem& problem) {
  if (has_traffic(problem.collective)) {
    return shape_by(summary_of(problem));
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
  return has_traffic(problem.collective) ? summary_of(problem).largest_block
                                         : problem.largest_share();
}

}  // namespace collbench
