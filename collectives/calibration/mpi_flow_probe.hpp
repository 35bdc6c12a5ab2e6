#pragma once

#include <set>
#include <utility>
#include <vector>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Streams between the nodes' lowest ranks. A round is collective, and gives all the same figures.
class MpiFlowProbe : public FlowProbe {
 public:
  // Of the platform it needs the nodes, latencies and overheads.
  MpiFlowProbe(const Communicator& ranks, const Platform& platform, Effort effort = Effort::full,
               Directions directions = Directions::sending);

  std::vector<double> run(const Flows& flows) override;
  bool nodes_share_cores() const override;
  Effort effort() const override { return effort_; }
  Directions directions() const override { return directions_; }

 private:
  void open_connections(const Flows& flows);
  std::vector<double> sum_over_ranks(const std::vector<double>& mine) const;

  const Communicator& ranks_;
  Effort effort_;
  Directions directions_;
  std::vector<Rank> leaders_;
  Time min_flight_time_{};
  std::set<std::pair<int, int>> connected_;
};

// How many rounds this process has taken part in.
int flow_rounds_so_far();

}  // namespace collbench
