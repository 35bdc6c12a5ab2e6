#include <memory>

#include "benchmarks/common/subcommands.hpp"
#include "harness/testbed/launch.hpp"

namespace collbench {
namespace {

Flags testbed_flags(TestbedOptions& testbed) {
  return {
      {"--cluster",
       &testbed.cluster,
       "mixed16, tiers12, uniform8, incast16, racks16, tapered16, overhead64 or a file",
       {.required = true}},
      {"--slow-factor",
       &testbed.slow_factors,
       "Make the slowest links this many times slower than the fastest: 1,2,4,8",
       {.commas = true}},
      {"--uplink-mbit",
       &testbed.uplink_rates_mbit,
       "Give every rack's uplink this rate in Mbit/s: 25,50,100",
       {.commas = true}},
      {"--ranks", &testbed.ranks, "Rank counts instead of the cluster's: 8,16", {.commas = true}}};
}

// Bad usage is refused before a cluster is built for it.
void check_inner_command(const TestbedOptions& options) {
  if (!options.command.empty() && is_subcommand(options.command[0])) {
    parse_command_line(options.command, all_subcommands(options.command), read_config);
  }
}

Subcommand testbed_subcommand(const char* name, const char* summary,
                              int (*launch)(const TestbedOptions&)) {
  const auto options = std::make_shared<TestbedOptions>();
  const auto check_and_launch = [options, launch] {
    check_inner_command(*options);
    return launch(*options);
  };
  return {.name = name,
          .summary = summary,
          .flags = testbed_flags(*options),
          .execute = check_and_launch,
          .inner_command = &options->command,
          .example = "--cluster mixed16 -- run bcast -m 256K"};
}

}  // namespace

Subcommand lab_subcommand() {
  return testbed_subcommand("lab", "Run on an Ethernet cluster emulated on this machine", run_lab);
}

Subcommand sim_subcommand() {
  return testbed_subcommand("sim", "Run on a cluster simulated by SimGrid", run_sim);
}

}  // namespace collbench
