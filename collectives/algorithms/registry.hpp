#pragma once

#include <string>
#include <vector>

#include "collectives/algorithms/plan.hpp"

namespace collbench {

// What a variant is. Nothing may be concluded from its name.
enum class VariantKind : std::uint8_t {
  // The MPI library's own choice.
  library,
  // One of the MPI library's algorithms, forced.
  library_forced,
  // A schedule that is the same on any nodes.
  textbook,
  // A schedule that is planned for the nodes' speeds or the traffic.
  speed_aware,
  shared_memory,
  // Picks one of the others.
  automatic,
};

// As in the `kind` column of results.
std::string name_of(VariantKind kind);

// What a planner reads beyond its own rank's view of the call.
struct Needs {
  // Without this, the request's platform may be the nominal one.
  bool speeds = false;
  // Without this, the problem's traffic may hold only the rank's own row and column.
  bool all_counts = false;
  // It adds nothing to other variants unless there are several nodes, one with several ranks.
  bool two_levels = false;
};

struct Algorithm {
  std::string name;
  std::string description;
  Planner planner;
  Parameters defaults;
  VariantKind kind;
  Needs needs;
  // Set by the registry.
  Collective collective = Collective::bcast;
};

// The two kinds of line in a collective's table.
Algorithm textbook(std::string name, std::string description, Planner planner,
                   Parameters defaults = {}, Needs needs = {});
Algorithm speed_aware(std::string name, std::string description, Planner planner,
                      Parameters defaults = {}, Needs needs = {.speeds = true, .all_counts = true});

// A collective's algorithms. Each folder has one in variants.cpp.
struct AlgorithmTable {
  std::vector<Algorithm> algorithms;
  // Those that MPI libraries choose from. The first serves every problem.
  std::vector<std::string> library_stand_ins;
  // Those that `auto` prices beside them. They choose their own trees and segment sizes.
  std::vector<std::string> auto_candidates;
  // The one of these that congested traffic gets where pricing would take too long. Empty if the
  // collective can always be scaled down.
  std::string dense_variant;
  // The one that paces an exchange from each rank's own counts, where a plan of all would cost too
  // much. Empty if there is none.
  std::string local_variant;
};

const AlgorithmTable& algorithm_table(Collective collective);
// Every algorithm, by collective.
const std::vector<Algorithm>& algorithms();

// Throws InputError, which suggests the nearest name.
const Algorithm& find_algorithm(Collective collective, std::string_view name);

}  // namespace collbench
