#pragma once

#include "benchmarks/cli/command_line.hpp"

namespace collbench {

// Each is defined in its own folder. Those that take the arguments record them in their files.
Subcommand run_subcommand(const Arguments& arguments);
Subcommand list_subcommand();
Subcommand calibrate_subcommand();
Subcommand check_subcommand(const Arguments& arguments);
Subcommand tune_subcommand();
Subcommand exec_subcommand();
Subcommand predict_subcommand(const Arguments& arguments);
Subcommand explain_subcommand();
Subcommand pattern_subcommand();
Subcommand lab_subcommand();
Subcommand sim_subcommand();

// In the order of --help.
std::vector<Subcommand> all_subcommands(const Arguments& arguments);

}  // namespace collbench
