#include <memory>

#include "benchmarks/calibrate/options.hpp"
#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"

namespace collbench {
namespace {

Flags calibrate_flags(CalibrateOptions& calibrate) {
  return {{"-o,--output", &calibrate.output, "Platform file to write"},
          {"--all-pairs", &calibrate.all_pairs, "Also measure between every two ranks"},
          {"--quick", &calibrate.quick, "Measure briefly, and only what planners need"},
          {"--force", &calibrate.force, "Overwrite the file if it exists"}};
}

}  // namespace

Subcommand calibrate_subcommand() {
  const auto options = std::make_shared<CalibrateOptions>();
  return {.name = "calibrate",
          .summary = "Measure each rank's speeds (under mpirun)",
          .flags = calibrate_flags(*options),
          .execute =
              [options] {
                refuse_lone_rank();
                return execute(*options);
              },
          .needs_mpi = true};
}

}  // namespace collbench
