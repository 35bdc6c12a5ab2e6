#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectives/model/platform/topology.hpp"
#include "collectives/model/predictor/message.hpp"

namespace collbench {

// Where the knowledge of a network comes from.
enum class NetworkOrigin : std::uint8_t {
  calibrated,
  // A platform file or a tuning file.
  file,
  // The description from which the lab or the simulator builds it.
  cluster,
  // Scaled by `predict` beyond a file or a cluster.
  extrapolated,
  throttled,
  nominal,
};

// As files spell it.
const char* name_of(NetworkOrigin origin);

// A network as files and `explain` show it.
struct NetworkView {
  Topology topology;
  int ranks = 0;
  NetworkOrigin origin = NetworkOrigin::nominal;
  bool fits_a_tree = true;
  // By port, what one call sends through it. Empty if the view is of no call.
  std::vector<Bytes> port_bytes;
};

// None if all ranks share a node.
std::optional<NetworkView> view_of(const Platform& platform, NetworkOrigin origin);
// The view of a call that sends these messages.
std::optional<NetworkView> with_loads(std::optional<NetworkView> network,
                                      const std::vector<Message>& messages);

// What it means to a user that Platform::fits_a_tree is false.
inline constexpr const char* no_tree_warning =
    "the calibration fits no tree of links, so there is no lower bound";

}  // namespace collbench
