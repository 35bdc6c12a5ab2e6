#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/testbed/cluster.hpp"
#include "harness/testbed/testbed.hpp"

namespace collbench {

inline constexpr const char* lab_source = "lab";
inline constexpr const char* simulated_source = "simulated";

// One start of the ranks.
struct TestbedLaunch {
  std::string source;
  // Before the slow factor and the uplink rate. On a user's own SimGrid platform it has only a name
  // and perhaps ranks.
  Cluster described;
  std::optional<double> slow_factor;
  std::optional<double> uplink_mbit;
  LaunchSeries series;

  bool on_own_platform() const { return described.link_mbit.empty(); }
  Cluster cluster() const;
};

// In a rank: the source of its launch, or empty under plain mpirun.
std::string launched_source();

// The subcommands of this program that run on ranks.
bool is_subcommand(const std::string& word);

// Every rank count with every slow factor and uplink rate. Throws InputError if any of them could
// not start.
std::vector<TestbedLaunch> plan_launches(const TestbedOptions& options, const std::string& source,
                                         const Cluster& cluster);

// Calls `start` for each launch, with the environment set for current_testbed(). Goes on after a
// failed case (status 1) and stops at any other failure, after SIGTERM or SIGUSR1, and when `run`
// stopped early. Returns the highest status.
int run_launches(const std::vector<TestbedLaunch>& launches, const std::string& command,
                 const std::function<int(const TestbedLaunch&)>& start);

}  // namespace collbench
