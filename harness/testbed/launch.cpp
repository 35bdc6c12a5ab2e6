#include "harness/testbed/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/testbed/cluster_file.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_launches = 256;

constexpr const char* source_variable = "COLLBENCH_TESTBED";
constexpr const char* name_variable = "COLLBENCH_TESTBED_NAME";
constexpr const char* cluster_variable = "COLLBENCH_TESTBED_CLUSTER";
constexpr const char* ranks_variable = "COLLBENCH_TESTBED_RANKS";
constexpr const char* slow_factor_variable = "COLLBENCH_TESTBED_SLOW_FACTOR";
constexpr const char* uplink_variable = "COLLBENCH_TESTBED_UPLINK_MBIT";
constexpr const char* part_variable = "COLLBENCH_TESTBED_PART";
constexpr const char* parts_variable = "COLLBENCH_TESTBED_PARTS";
constexpr const char* axes_variable = "COLLBENCH_TESTBED_AXES";
constexpr const char* base_variable = "COLLBENCH_TESTBED_BASE";
constexpr const char* begun_variable = "COLLBENCH_TESTBED_BEGUN";

using SeriesClock = std::chrono::steady_clock;

void export_launch(const TestbedLaunch& launch) {
  set_variable(source_variable, launch.source);
  set_variable(name_variable, launch.described.name);
  set_variable(cluster_variable, launch.on_own_platform() ? "" : format_cluster(launch.described));
  set_variable(ranks_variable, std::to_string(launch.described.ranks));
  set_variable(slow_factor_variable,
               launch.slow_factor ? fmt::format("{}", *launch.slow_factor) : "");
  set_variable(uplink_variable, launch.uplink_mbit ? fmt::format("{}", *launch.uplink_mbit) : "");
  set_variable(part_variable, std::to_string(launch.series.part));
  set_variable(parts_variable, std::to_string(launch.series.parts));
  set_variable(axes_variable, launch.series.axes);
  set_variable(base_variable, launch.series.cluster);
  set_variable(begun_variable, std::to_string(launch.series.begun.time_since_epoch().count()));
}

LaunchSeries import_series() {
  return {std::stoi(variable(part_variable)), std::stoi(variable(parts_variable)),
          variable(axes_variable), variable(base_variable),
          SeriesClock::time_point{SeriesClock::duration{std::stoll(variable(begun_variable))}}};
}

template <typename Value>
std::string flag_text(std::string_view flag, const std::vector<Value>& values) {
  std::string text;
  for (const Value value : values) {
    text += text.empty() ? fmt::format(" {} {}", flag, value) : fmt::format(",{}", value);
  }
  return text;
}

TestbedLaunch import_launch() {
  TestbedLaunch launch{.source = launched_source(),
                       .slow_factor = parse_number(variable(slow_factor_variable)),
                       .uplink_mbit = parse_number(variable(uplink_variable)),
                       .series = import_series()};
  if (const std::string text = variable(cluster_variable); !text.empty()) {
    launch.described = parse_cluster(text, cluster_variable);
    launch.described.ranks = std::stoi(variable(ranks_variable));
  }
  launch.described.name = variable(name_variable);
  return launch;
}

void refuse_overwriting(const std::vector<std::string>& command) {
  const auto names_json_file = [](const std::string& word) {
    return word == "--benchmark_out" || word.starts_with("--benchmark_out=");
  };
  const bool writes_json =
      std::ranges::any_of(command, names_json_file) || !variable("BENCHMARK_OUT").empty();
  const auto names_recording = [](const std::string& word) {
    return word.starts_with("--profile") || word.starts_with("--trace");
  };
  const bool overwrites =
      command[0] == "exec"
          ? std::any_of(command.begin(), std::ranges::find(command, "--"), names_recording)
          : command[0] != "run" || writes_json;
  if (is_subcommand(command[0]) && overwrites) {
    throw InputError(fmt::format(
        "each launch would overwrite the output of {}: give one slow factor, rank count and "
        "uplink rate",
        command[0] == "run" ? "--benchmark_out" : command[0]));
  }
}

template <typename Value>
void refuse_repeats(const std::vector<Value>& values, std::string_view flag) {
  for (const Value value : values) {
    if (std::ranges::count(values, value) > 1) {
      throw InputError(fmt::format("{} lists {} twice", flag, value));
    }
  }
}

// One launch goes without a value if none is given.
std::vector<std::optional<double>> steps_of(const std::vector<double>& values) {
  std::vector<std::optional<double>> steps(values.begin(), values.end());
  steps.resize(std::max<std::size_t>(1, steps.size()));
  return steps;
}

void announce(const TestbedLaunch& launch) {
  std::string line = fmt::format("{} cluster {}", launch.source, launch.described.name);
  if (!launch.on_own_platform()) {
    const Cluster cluster = launch.cluster();
    const auto [slowest, fastest] = std::ranges::minmax(cluster.link_mbit);
    line += fmt::format(": {} on {}, links of ", counted(cluster.ranks, "rank"),
                        counted(cluster.nodes(), "node"));
    line += slowest < fastest ? fmt::format("{:g} to ", slowest) : "";
    line += fmt::format("{:g} Mbit/s", fastest);
    if (const std::vector<Rack> racks = simulated_platform(cluster).racks; !racks.empty()) {
      const auto [thinnest, widest] = std::ranges::minmax(cluster.uplink_mbit);
      line += fmt::format(", {} with uplinks of ", counted(racks.size(), "rack"));
      line += thinnest < widest ? fmt::format("{:g} to ", thinnest) : "";
      line += fmt::format("{:g} Mbit/s", widest);
    }
  }
  line += launch.slow_factor ? fmt::format(", slow factor {}", *launch.slow_factor) : "";
  fmt::print(stderr, "{}\n", line);
}

}  // namespace

Cluster TestbedLaunch::cluster() const {
  const Cluster slowed = slow_factor ? with_slow_factor(described, *slow_factor) : described;
  return uplink_mbit ? with_uplink_rate(slowed, *uplink_mbit) : slowed;
}

std::string launched_source() {
  return variable(source_variable);
}

bool is_subcommand(const std::string& word) {
  return word == "run" || word == "calibrate" || word == "check" || word == "tune" ||
         word == "exec";
}

std::vector<TestbedLaunch> plan_launches(const TestbedOptions& options, const std::string& source,
                                         const Cluster& cluster) {
  if (options.command.empty()) {
    throw InputError("nothing to launch: end the command with, for example, -- run bcast");
  }
  if (!variable("PMIX_RANK").empty() || !variable("PMI_RANK").empty()) {
    throw InputError("lab and sim start their own ranks: call them without mpirun");
  }
  const std::vector<int> sizes = options.ranks.empty() ? std::vector{cluster.ranks} : options.ranks;
  const std::vector<std::optional<double>> factors = steps_of(options.slow_factors);
  const std::vector<std::optional<double>> uplinks = steps_of(options.uplink_rates_mbit);
  const std::size_t parts = sizes.size() * factors.size() * uplinks.size();
  if (parts > max_launches) {
    throw InputError(fmt::format("the sweep is over the limit of {} launches", max_launches));
  }
  refuse_repeats(options.uplink_rates_mbit, "--uplink-mbit");
  refuse_repeats(options.ranks, "--ranks");
  refuse_repeats(options.slow_factors, "--slow-factor");

  LaunchSeries series{.parts = static_cast<int>(parts),
                      .axes = flag_text("--ranks", options.ranks) +
                              flag_text("--slow-factor", options.slow_factors) +
                              flag_text("--uplink-mbit", options.uplink_rates_mbit),
                      .cluster = cluster.link_mbit.empty() ? "" : format_cluster(cluster),
                      .begun = SeriesClock::now()};
  std::vector<TestbedLaunch> launches;
  for (const int ranks : sizes) {
    if (ranks > max_cluster_ranks || (ranks < 1 && !options.ranks.empty())) {
      throw InputError(
          fmt::format("a cluster has 1 to {} ranks, not {}", max_cluster_ranks, ranks));
    }
    for (const std::optional<double> factor : factors) {
      for (const std::optional<double> uplink : uplinks) {
        TestbedLaunch launch{source, cluster, factor, uplink, series};
        ++series.part;
        launch.described.ranks = ranks;
        launch.cluster();  // Refuses a bad value now, not in the middle of the sweep.
        launches.push_back(launch);
      }
    }
  }
  if (launches.size() > 1) {
    refuse_overwriting(options.command);
  }
  return launches;
}

int run_launches(const std::vector<TestbedLaunch>& launches, const std::string& command,
                 const std::function<int(const TestbedLaunch&)>& start) {
  catch_stop_signals();
  int status = 0;
  for (const TestbedLaunch& launch : launches) {
    announce(launch);
    export_launch(launch);
    const int own = start(launch);
    if (command == "run" && (own == stopped_early || own == stopped_early + 1)) {
      return std::max(status, own - stopped_early);
    }
    status = std::max(status, own);
    if (status > 1 || (was_told_to_stop() && &launch != &launches.back())) {
      return std::max(status, 1);
    }
  }
  return status;
}

std::optional<Testbed> current_testbed() {
  if (launched_source().empty()) {
    return std::nullopt;
  }
  const TestbedLaunch launch = import_launch();
  Testbed testbed{.source = launch.source,
                  .cluster = launch.described.name,
                  .slow_factor = launch.slow_factor,
                  .uplink_mbit = launch.uplink_mbit,
                  .series = launch.series};
  if (!launch.on_own_platform()) {
    testbed.truth = launch.source == lab_source ? lab_platform(launch.cluster())
                                                : simulated_platform(launch.cluster());
    testbed.speeds = format_speeds(relative_speeds(testbed.truth));
  }
  return testbed;
}

}  // namespace collbench
