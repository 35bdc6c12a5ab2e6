
#include "benchmarks/common/subcommands.hpp"

namespace collbench {

std::vector<Subcommand> all_subcommands(const Arguments& arguments) {
  return {run_subcommand(arguments),
          list_subcommand(),
          calibrate_subcommand(),
          check_subcommand(arguments),
          tune_subcommand(),
          exec_subcommand(),
          predict_subcommand(arguments),
          explain_subcommand(),
          pattern_subcommand(),
          lab_subcommand(),
          sim_subcommand()};
}

}  // namespace collbench
