#pragma once

#include <vector>

#include "collectives/calibration/effort.hpp"

namespace collbench {

// A stream of data from one node to another.
struct Flow {
  int from = 0;
  int to = 0;
  // Sets how much is in flight, so flows that fill a link share it in this proportion. It is no
  // limit: a flow takes more where there is room.
  double expected_mbit = 0;
};
using Flows = std::vector<Flow>;

// All that the search for racks and rates may ask of a network.
class FlowProbe {
 public:
  virtual ~FlowProbe() = default;

  // One round: runs the flows at once, and gives the Mbit/s of each. No two join the same nodes in
  // the same direction.
  virtual std::vector<double> run(const Flows& flows) = 0;
  // Whether the nodes share processors, which then limit all flows together as no link does.
  virtual bool nodes_share_cores() const = 0;
  // How many rounds its user should spend.
  virtual Effort effort() const { return Effort::full; }
  virtual Directions directions() const { return Directions::sending; }
};

}  // namespace collbench
