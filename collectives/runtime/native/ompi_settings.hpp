#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

// What decides whether Open MPI's `tuned` component gets a call, and does as it is told.
namespace collbench {

struct OmpiSettings {
  std::array<int, 3> version{};
  // Of the enabled components that have collective algorithms of their own, `tuned` among them.
  std::map<std::string, int> priorities;
  // Empty for none.
  std::string rules_file;
};

// Those that get a call before `tuned` does.
std::vector<std::string> components_above_tuned(const OmpiSettings& settings, bool spans_nodes);

// Whether ompi_comm_coll_preference chooses a communicator's component.
bool takes_component_hint(const OmpiSettings& settings);

// Why an algorithm that is forced on a communicator would not run. Empty if it would.
std::string obstacle_to_forcing(const OmpiSettings& settings, bool spans_nodes);

// A value for Open MPI's `coll` setting: the given one, without the components that commonly
// outrank `tuned`.
std::string without_rivals_of_tuned(const std::string& components);

}  // namespace collbench
