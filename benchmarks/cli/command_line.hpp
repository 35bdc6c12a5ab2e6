#pragma once

#include "benchmarks/cli/config_lines.hpp"
#include "benchmarks/cli/flag.hpp"

namespace collbench {

// The words after the program's name.
using Arguments = std::vector<std::string>;

// The pointers, those of the flags too, lead into the options that `execute` owns.
struct Subcommand {
  std::string name;
  std::string summary;
  Flags flags;
  // Returns the exit status. Under MPI, an InputError is thrown on all ranks or on none.
  std::function<int()> execute;
  bool needs_mpi = false;
  // For one that starts another command: the words after "--", and an example of the whole.
  Arguments* inner_command = nullptr;
  std::string example;
  // For one that has the flag --config.
  ConfigLines* config_lines = nullptr;
  // May throw an InputError that says more than that the flag is unknown.
  std::function<void(const std::string& flag)> on_unknown_flag;
};

struct ParsedCommand {
  // Null after --help or --version, which leave a text to print.
  const Subcommand* chosen = nullptr;
  std::string text;
};

// Gives the text of a config file.
using ConfigReader = std::function<std::string(const std::string& path)>;

std::string read_config(const std::string& path);

// Fills in the options of the chosen subcommand. Throws InputError.
ParsedCommand parse_command_line(const Arguments& arguments,
                                 const std::vector<Subcommand>& subcommands,
                                 const ConfigReader& reader);

}  // namespace collbench
