#include <fmt/core.h>
#include <unistd.h>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/testbed/cluster_file.hpp"
#include "harness/testbed/launch.hpp"
#include "harness/testbed/sim/exit_statuses.hpp"
#include "harness/testbed/sim/simgrid_files.hpp"
#include "harness/testbed/sim/temporary_folder.hpp"

namespace collbench {
namespace {

// From cmake/SimGrid.cmake. The simulator is what smpirun starts; smpirun itself would split
// arguments at spaces and write into the working folder.
constexpr std::string_view simulator = COLLBENCH_SMPIMAIN;
constexpr std::string_view benchmark_library = COLLBENCH_BENCHMARK_SONAME;

constexpr const char* common_settings[] = {
    COLLBENCH_SIMGRID_PRECISION ":1e-9",
    "smpi/privatization:dlopen",
    // Real CPU time would make two runs differ.
    "smpi/simulate-computation:no",
    "smpi/coll-selector:ompi",
    // By default a poll costs 100 us and more each time, and MPI_Waitsome polls every request.
    "smpi/test:1e-9",
    "smpi/iprobe:1e-9",
    "smpi/grow-injected-times:no",
    "smpi/wtime:0",
};

// A message costs its overheads, the latency and its size over the rate, and nothing else. A user's
// own platform keeps SimGrid's defaults or the calibration in its file.
constexpr const char* plain_network_settings[] = {
    "smpi/bw-factor:0:1",
    "smpi/lat-factor:0:1",
    "network/crosstraffic:0",
    "network/TCP-gamma:1e15",
    // Up to Open MPI's eager limit on TCP, a message travels before its receive is posted.
    "smpi/async-small-thresh:65536",
};

std::string find_module() {
  std::string module = own_library("collbench_sim.so");
  if (simulator.empty()) {
    throw InputError(
        "this collbench was built without SimGrid: install it (libsimgrid-dev on Debian and "
        "Ubuntu), then configure and build again");
  }
  if (access(module.c_str(), R_OK) != 0) {
    throw InputError(fmt::format(
        "{} is missing: make it with `cmake --build BUILD --target collbench_sim`", module));
  }
  if (find_program(std::string{simulator}).empty()) {
    throw InputError(fmt::format(
        "{} is missing: install SimGrid (libsimgrid-dev on Debian and Ubuntu)", simulator));
  }
  return module;
}

Cluster load_own_platform(const TestbedOptions& options) {
  const std::string& path = options.cluster;
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError(fmt::format("cannot read the SimGrid platform {}", path));
  }
  if (!options.slow_factors.empty() || !options.uplink_rates_mbit.empty()) {
    throw InputError(fmt::format("{} needs a reference cluster or a cluster file, not SimGrid XML",
                                 options.slow_factors.empty() ? "--uplink-mbit" : "--slow-factor"));
  }
  const std::string file = path.substr(path.rfind('/') + 1);
  return {.name = file.substr(0, file.rfind('.'))};
}

ProgramCall simulator_command(const TestbedOptions& options, const TestbedLaunch& launch,
                              const std::string& folder) {
  std::vector<std::string> settings(std::begin(common_settings), std::end(common_settings));
  settings.push_back(fmt::format("smpi/np:{}", launch.described.ranks));
  settings.push_back("smpi/tmpdir:" + folder);
  if (!benchmark_library.empty()) {
    // Or all ranks would share one list of registered benchmarks.
    settings.push_back(fmt::format("smpi/privatize-libs:{}", benchmark_library));
  }
  std::string platform_file = options.cluster;
  if (!launch.on_own_platform()) {
    const Platform platform = simulated_platform(launch.cluster());
    platform_file = folder + "/platform.xml";
    write_file(platform_file, simgrid_platform(platform));
    write_file(folder + "/hosts", simgrid_hosts(platform));
    settings.push_back(fmt::format("smpi/hostfile:{}/hosts", folder));
    settings.insert(settings.end(), std::begin(plain_network_settings),
                    std::end(plain_network_settings));
  }
  ProgramCall command{std::string{simulator}, find_module(), "--log=root.threshold:error",
                      "--log=no_loc", "--cfg=network/model:SMPI"};
  for (const std::string& setting : settings) {
    command.push_back("--cfg=" + setting);
  }
  command.push_back(platform_file);
  // SimGrid would take words such as --help for its own. module/entry.cpp drops the prefix.
  for (const std::string& word : options.command) {
    command.push_back("+" + word);
  }
  return command;
}

int simulate(const TestbedOptions& options, const TestbedLaunch& launch) {
  const TemporaryFolder folder;
  const ExitStatuses statuses{folder.path()};
  const ProgramCall command = simulator_command(options, launch, folder.path());
  const int simulator_status = wait_for(pass_stop_signals_to(start_child([&] {
    // Each rank loads its own copy of the libraries from there.
    const std::string others = variable("LD_LIBRARY_PATH");
    set_variable("LD_LIBRARY_PATH", folder.path() + (others.empty() ? "" : ":" + others));
    set_variable("TMPDIR", folder.path());
    return was_told_to_stop() ? 1 : become(command);
  })));
  const auto [started, finished, status] = statuses.result();
  if (was_told_to_stop() && (started == 0 || finished < started)) {
    return 1;
  }
  if (started == 0) {
    throw InputError(fmt::format("SimGrid could not start on {}: see above", options.cluster));
  }
  if (finished < started || simulator_status != 0) {
    fmt::print(stderr, "collbench: the simulation deadlocked or aborted; {} of {} ranks finished\n",
               finished, started);
    return 1;
  }
  return status;
}

}  // namespace

int run_sim(const TestbedOptions& options) {
  const Cluster cluster = upper_case(options.cluster).ends_with(".XML")
                              ? load_own_platform(options)
                              : load_cluster(options.cluster);
  const std::vector<TestbedLaunch> launches = plan_launches(options, simulated_source, cluster);
  if (options.command[0] == "exec") {
    throw InputError(
        "the simulator cannot run other programs: use `collbench lab`, or `predict --trace`");
  }
  if (!is_subcommand(options.command[0])) {
    throw InputError(
        unknown_name("command", options.command[0], {"run", "calibrate", "check", "tune"}));
  }
  find_module();
  if (!cluster.receive_mbit.empty()) {
    throw InputError("'receive_mbit' is for the lab: a simulated link has one rate");
  }
  return run_launches(launches, options.command[0],
                      [&](const TestbedLaunch& launch) { return simulate(options, launch); });
}

}  // namespace collbench
