#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/calibration/effort.hpp"
#include "collectives/runtime/executor/throttle.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "collectives/selection/tuning.hpp"
#include "harness/results/network_view.hpp"
#include "harness/results/row.hpp"
#include "harness/supervision/memory_budget.hpp"
#include "harness/testbed/testbed.hpp"

namespace collbench {

// The nodes as one cell sees them.
struct CellSpeeds {
  // What the planners are told: given, calibrated or throttled, and nominal if none needs it.
  Platform platform;
  // False for the nominal platform, from which nothing is predicted.
  bool are_known = false;
  // What bounds are worked out from: a testbed's true rates where there are any.
  std::optional<Platform> for_bounds;
  std::optional<Throttle> throttle;
  // What the planners are told of it if that is known, and else a testbed's own.
  std::optional<NetworkView> network;
};

// Whether --speeds slows any rank.
bool throttles(const std::vector<double>& speeds);
// The platform of a launch's first ranks.
Platform first_ranks_of(const Platform& platform, int count);

// What a run knows of the nodes that it is on. Speeds are measured once, when first needed.
// Everything here is collective.
class RunEnvironment {
 public:
  // Throws InputError on all ranks.
  RunEnvironment(const Communicator& ranks, const std::string& platform_file,
                 const std::string& tuning_file = "", Effort effort = Effort::full);
  // Of the first ranks of a launch, from what is known of them all.
  RunEnvironment(const Communicator& ranks, const RunEnvironment& launch);

  const std::optional<Testbed>& testbed() const { return testbed_; }
  const Placement& placement() const { return placement_; }
  // Given in a file or measured; perhaps not yet.
  const std::optional<Platform>& platform() const { return platform_; }
  // Null without a tuning file.
  const Tuning* tuning() const { return tuning_ ? &*tuning_ : nullptr; }
  std::string node_kind() const { return describe_node_kind(ranks_, placement_); }

  // `speeds` is empty, or what --speeds gave.
  CellSpeeds speeds_for(const std::vector<double>& speeds, bool planners_need_them);
  // The key columns that say where a case ran.
  CaseKey where(const std::vector<double>& speeds) const;
  MemoryBudget memory_budget(std::optional<Bytes> limit) const;

 private:
  const Communicator& ranks_;
  Effort effort_;
  Placement placement_;
  std::optional<Testbed> testbed_;
  std::optional<Tuning> tuning_;
  std::optional<Platform> platform_;
  NetworkOrigin platform_origin_ = NetworkOrigin::file;
  std::optional<UnthrottledCosts> unthrottled_;
};

}  // namespace collbench
