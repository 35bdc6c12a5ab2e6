#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/cli/command_line.hpp"
#include "collectives/runtime/native/forced.hpp"

namespace collbench {

// MPI, from its start to its end.
class Session {
 public:
  // A watched one ends the launch, and names the ranks, if some hang before end_start_watch. It
  // needs threads, which cost each call a little.
  explicit Session(bool is_watched);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Ends every rank, for a fault that the others cannot be told of.
  void abort() const;

 private:
  std::optional<ForcingSession> forcing_;
};

void end_start_watch();

// Whether the command measures, or the process is one rank of a launch.
bool needs_mpi(const Arguments& arguments, const std::vector<Subcommand>& subcommands);

// Collective. Only rank 0 reads the file.
std::string share_config(const std::string& path);

// Throws InputError if a launch of several ranks has fallen apart into worlds of one.
void refuse_lone_rank();

// Whether this is the one process that prints.
bool is_output_rank();

// On that process alone. Returns the exit status 0.
int print_once(const std::string& text);

}  // namespace collbench
