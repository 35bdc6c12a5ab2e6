#include <memory>

#include "benchmarks/check/options.hpp"
#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/sweep/flags.hpp"

namespace collbench {
namespace {

Flags check_flags(CheckOptions& check) {
  return {
      {"--json", &check.json, "Also write all that was found to this file", {.not_empty = true}},
      {"--expect",
       &check.expect,
       "Hold the nodes against this platform file, from `calibrate` on a good day",
       {.not_empty = true}},
      {"--time-limit",
       &check.time_limit_seconds,
       "As in 90 or 5m; default 60 s, or 3 s a node if that is more",
       {.limits = {{10, max_seconds_in_flags}}, .is_time = true}},
      {"--faults-only", &check.faults_only, "Do not time the collectives"},
      {"--force", &check.force, "Overwrite the file if it exists"}};
}

}  // namespace

Subcommand check_subcommand(const Arguments& arguments) {
  const auto options = std::make_shared<CheckOptions>(CheckOptions{.arguments = arguments});
  return {.name = "check",
          .summary = "Find slow links, slow nodes, packet loss and wrong data (under mpirun)",
          .flags = check_flags(*options),
          .execute =
              [options] {
                refuse_lone_rank();
                return execute(*options);
              },
          .needs_mpi = true};
}

}  // namespace collbench
