#include "collectives/calibration/racks/slurm_hint.hpp"

#include <algorithm>
#include <map>

#include "collectives/base/text.hpp"

namespace collbench {

std::string switches_in(const std::string& address, const std::string& pattern) {
  std::vector<std::string> parts = split(address, '.');
  // A node's name may have dots of its own.
  const std::vector<std::string> kinds = split(pattern, '.');
  const auto node =
      pattern.empty() ? std::ssize(parts) - 1 : std::ranges::find(kinds, "node") - kinds.begin();
  parts.resize(std::clamp<std::ptrdiff_t>(node, 0, std::ssize(parts)));
  return join(parts, ".");
}

std::vector<Nodes> nodes_by_switch(const std::vector<std::string>& switches) {
  std::map<std::string, Nodes> below;
  for (int node = 0; node < std::ssize(switches); ++node) {
    std::string path;
    for (const std::string& name : split(switches[node], '.')) {
      path += name + ".";
      if (!name.empty()) {
        below[path].push_back(node);
      }
    }
  }
  std::vector<Nodes> groups;
  for (const auto& [path, nodes] : below) {
    groups.push_back(nodes);
  }
  return groups;
}

}  // namespace collbench
