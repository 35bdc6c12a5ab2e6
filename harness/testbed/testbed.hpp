#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectives/model/platform.hpp"

namespace collbench {

struct TestbedOptions {
  // The name of a reference cluster, or a file.
  std::string cluster;
  // One launch for each slow factor and each rank count. Empty: the cluster as it is.
  std::vector<double> slow_factors;
  std::vector<int> ranks;
  // The words after `--`: a subcommand of this program, or in the lab any MPI program.
  std::vector<std::string> command;
};

// Both return the exit status and throw InputError.
int run_lab(const TestbedOptions& options);
int run_sim(const TestbedOptions& options);

// What a launched rank can know about the testbed around it.
struct Testbed {
  // "lab" or "simulated".
  std::string source;
  std::string cluster;
  // The link rates over the fastest, as format_speeds writes them.
  std::string speeds;
  std::optional<double> slow_factor;
  // The true payload rates: for bounds and labels, never for planning. It has no ranks on a
  // user's own SimGrid platform.
  Platform truth;
  // A later launch of a sweep, which appends to the files of the first.
  bool continues_results = false;
};

// Empty under plain mpirun.
std::optional<Testbed> current_testbed();

// The packets that the lab's switch has dropped so far. Empty outside the lab.
std::optional<std::int64_t> switch_drops();

// In the lab, from any rank: sets the line rate of one node's link, in both directions.
// current_testbed() keeps the rates of the start. Throws InputError.
void set_link_rate(int node, double mbit);

}  // namespace collbench
