#pragma once

#include "collectives/schedule/problem.hpp"

namespace collbench {

// Tells traffic patterns apart whatever their scale, since an application's has no name. Each
// figure is a sum of blocks over the largest block; what a rank keeps to itself does not count.
struct TrafficShape {
  // At the busiest receiver, and at the busiest sender.
  double fan_in = 1;
  double fan_out = 1;
  double total = 1;

  bool operator==(const TrafficShape&) const = default;
};

// One rank's part, from its own row and column. The parts of all ranks, joined, are the summary.
TrafficSummary summary_at(const Traffic& traffic, Rank rank);
TrafficSummary joined(const TrafficSummary& one, const TrafficSummary& other);
TrafficSummary summary_of(const Traffic& traffic);
// Of a problem with traffic.
TrafficSummary summary_of(const Problem& problem);

// To two decimals. The traffic must hold all counts.
TrafficShape shape_of(const Traffic& traffic);
// Of any problem. With shares, each figure is their sum over the largest.
TrafficShape shape_of(const Problem& problem);

// The largest factor by which two of their figures differ: 1 for equal shapes.
double shape_distance(const TrafficShape& one, const TrafficShape& other);

// The bytes per rank or, where there is traffic, the largest block that travels: what -m sets.
Bytes rule_size(const Problem& problem);

}  // namespace collbench
