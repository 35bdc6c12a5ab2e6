#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "benchmarks/cli/config_lines.hpp"
#include "harness/results/benchmark_flags.hpp"
#include "harness/testbed/testbed.hpp"

// The command line as typed. What needs MPI or a file to be checked is checked by its command.
namespace collbench {

// Which cases there are.
struct SweepOptions {
  std::vector<std::string> collectives;
  std::vector<std::string> variants = {"*"};
  std::string sizes;
  std::string type;
  std::string op = "sum";
  std::string root = "0";
  std::vector<std::string> speeds;
  std::vector<std::string> patterns = {"uniform"};
  std::vector<std::string> arrivals = {"together"};
  std::string platform;
  std::string tuning;
  // Of `run`. Empty: the whole launch.
  std::vector<int> ranks;
  std::uint64_t seed = 1;
  ConfigLines config_lines;
};

// How each case is measured, and priced beside that.
struct SamplingOptions {
  std::optional<int> iterations;
  std::optional<int> warmup;
  double max_seconds = 1;
  std::string start = "clock";
  std::string buffers = "fresh";
  // Empty: the default one, and only where speeds are known anyway.
  std::string model;
};

struct RunOptions {
  SweepOptions sweep;
  SamplingOptions sampling;
  std::string output;
  std::string samples;
  std::string timeline;
  bool force = false;
  bool resume = false;
  bool dry_run = false;
  std::optional<double> time_limit_seconds;
  double watchdog_seconds = 300;
  // For each node. Empty: a share of what it has.
  std::string memory_limit;
  std::string config;
  BenchmarkFlags benchmark;
  // For the record.
  std::vector<std::string> arguments;
};

struct ListOptions {
  std::vector<std::string> collectives;
  bool csv = false;
};

struct CalibrateOptions {
  std::string output;
  bool all_pairs = false;
  bool force = false;
};

struct TuneOptions {
  SweepOptions sweep;
  double time_limit_seconds = 300;
  std::string output;
  std::string ompi_rules;
  bool unsafe_ompi_rules = false;
  bool force = false;
  bool resume = false;
};

// What `predict` changes in the platform that it is given.
struct ScalingOptions {
  std::vector<int> ranks;
  std::optional<int> ranks_per_node;
  double latency_factor = 1;
  double rate_factor = 1;
  double compute_factor = 1;
};

struct PredictCommandOptions {
  SweepOptions sweep;
  std::string cluster;
  std::string model = "loggpo";
  ScalingOptions scaling;
  std::string trace;
  std::string export_folder;
  std::string output;
  bool force = false;
  // For the record.
  std::vector<std::string> arguments;
};

struct ExplainOptions {
  std::string collective;
  std::string variant;
  std::optional<int> ranks;
  std::string size;
  int root = 0;
  bool noncommutative = false;
  std::string speeds;
  std::string platform;
  std::string cluster;
  std::string pattern = "uniform";
  std::uint64_t seed = 1;
  bool json = false;
};

struct PatternOptions {
  std::string pattern;
  int ranks = 0;
  std::string size;
  std::optional<int> gatherv_root;
  std::uint64_t seed = 1;
};

struct LabOptions : TestbedOptions {};
struct SimOptions : TestbedOptions {};

// --help or --version.
struct PrintText {
  std::string text;
};

using Command =
    std::variant<PrintText, RunOptions, ListOptions, CalibrateOptions, TuneOptions,
                 PredictCommandOptions, ExplainOptions, PatternOptions, LabOptions, SimOptions>;

// Gives the text of a config file.
using ConfigReader = std::function<std::string(const std::string& path)>;

std::string read_config(const std::string& path);

// The words after the program's name. Throws InputError.
Command parse_command_line(const std::vector<std::string>& arguments, const ConfigReader& reader);

}  // namespace collbench
