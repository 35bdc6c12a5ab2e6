#pragma once

#include <vector>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"

// Sets of flows, and what running them shows.
namespace collbench {

// Flows that get less than this share of what the known links allow are held up by something else.
inline constexpr double held_up_share = 0.85;

struct LoadLimits {
  double total_mbit = unlimited_mbit;
  double flow_mbit = unlimited_mbit;
};

// Runs every flow backwards, so that what measures sending measures receiving.
class ReversedProbe final : public FlowProbe {
 public:
  explicit ReversedProbe(FlowProbe& forward) : forward_{forward} {}

  std::vector<double> run(const Flows& flows) override;
  bool nodes_share_cores() const override { return forward_.nodes_share_cores(); }
  Effort effort() const override { return forward_.effort(); }

 private:
  FlowProbe& forward_;
};

// As much as the known links can carry from the senders to the receivers. Earlier senders go
// first, and the receivers take turns.
Flows fill_links(const Topology& tree, const Nodes& senders, const Nodes& receivers,
                 LoadLimits limits = {});

// The same nodes with their racks taking turns, and within a rack the fastest first.
Nodes spread_over_racks(const Topology& tree, Nodes nodes);

double sum_of(const std::vector<double>& mbit);
double expected_total(const Flows& flows);
Flows scaled_to(double total_mbit, Flows flows);
Flows reversed(Flows flows);
// The Mbit/s at each port, if the flows ran at these rates.
std::vector<double> port_loads(const Topology& tree, const Flows& flows,
                               const std::vector<double>& mbit);

// The most Mbit/s that the flows carry together. Their expected rates are only a first guess.
double measure_total(FlowProbe& probe, Flows flows);

// Whether flows that carry `total_mbit` together carry clearly more, in each of `tries` tries, when
// half of them run backwards. A link has a rate for each direction, so they do if a link is the
// limit. Processors or a switch's fabric have one for all traffic.
bool is_limited_by_direction(FlowProbe& probe, const Flows& flows, double total_mbit, int tries);

}  // namespace collbench
