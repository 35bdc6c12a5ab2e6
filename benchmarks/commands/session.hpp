#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/runtime/forced.hpp"

namespace collbench {

// MPI, from its start to its end.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Ends every rank, for a fault that the others cannot be told of.
  void abort() const;

 private:
  std::optional<ForcingSession> forcing_;
};

// Whether the command measures, or the process is one rank of a launch.
bool needs_mpi(const std::vector<std::string>& arguments);

// Whether this is the one process that prints.
bool is_speaker();

}  // namespace collbench
