#pragma once

#include <vector>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {

// Finds the nodes on the senders' side of a link that some flows fill. While these run, their
// senders also send a light flow to every other node. One that crosses the link gets its small
// share and no more, and one that stays on this side gets many times that.
//
//     sender ==+====[ full link ]====+==> receiver
//              '--> fast: this side  '--> slow: the far side
//
// One round tests all nodes, unless those of this side use up what the senders have to spare. One
// more for each node of this side confirms it.
class SideSurvey {
 public:
  // Runs the first rounds. `filling` expects just what the link carries.
  SideSurvey(FlowProbe& probe, const Topology& tree, Flows filling);

  // How many nodes have been seen to lie beyond the link so far.
  std::size_t far_nodes() const { return far_.size(); }
  // Ascending, with the senders. Empty if the link did not stay full.
  Nodes near_side();

 private:
  enum class Side { near, far, unclear };

  std::vector<Side> test(const Nodes& nodes);
  void sort_out(std::size_t count);

  FlowProbe& probe_;
  const Topology& tree_;
  Flows filling_;
  Nodes untested_;
  Nodes seemingly_near_;
  Nodes far_;
  int spoilt_rounds_ = 0;
};

}  // namespace collbench
