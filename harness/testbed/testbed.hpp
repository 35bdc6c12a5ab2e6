#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

struct TestbedOptions {
  // The name of a reference cluster, or a file.
  std::string cluster;
  // One launch for each slow factor, rank count and uplink rate. Empty: the cluster as it is.
  std::vector<double> slow_factors;
  std::vector<int> ranks;
  // The words after `--`: a subcommand of this program, or in the lab any MPI program.
  std::vector<std::string> command;
  std::vector<double> uplink_rates_mbit;
};

// Both return the exit status and throw InputError.
int run_lab(const TestbedOptions& options);
int run_sim(const TestbedOptions& options);

// A launch's place among those of one `lab` or `sim` command.
struct LaunchSeries {
  // From 1. Later parts append to the files of the first.
  int part = 1;
  int parts = 1;
  // The flags --ranks, --slow-factor and --uplink-mbit, as far as they were given.
  std::string axes;
  // The cluster before any of them was applied.
  std::string cluster;
  std::chrono::steady_clock::time_point begun;
};

// What a launched rank can know about the testbed around it.
struct Testbed {
  // "lab" or "simulated".
  std::string source;
  std::string cluster;
  // The link rates over the fastest, as format_speeds writes them.
  std::string speeds;
  std::optional<double> slow_factor;
  std::optional<double> uplink_mbit;
  // The true payload rates: for bounds and labels, never for planning. It has no ranks on a
  // user's own SimGrid platform.
  Platform truth;
  LaunchSeries series;
};

// How `run` tells its launcher that it stopped early and no further launch is wanted: this is added
// to its exit status of 0 or 1.
inline constexpr int stopped_early = 3;

// Empty under plain mpirun.
std::optional<Testbed> current_testbed();

// The packets that the lab's switch has dropped so far. Empty outside the lab.
std::optional<std::int64_t> switch_drops();

// In the lab, from any rank: sets the line rate of one node's link, in both directions.
// current_testbed() keeps the rates of the start. Throws InputError.
void set_link_rate(int node, double mbit);

}  // namespace collbench
