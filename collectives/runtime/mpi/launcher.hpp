#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "collectives/base/units.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

// This process's rank as its launcher gives it, for where MPI cannot be asked. 0 without one.
inline Rank launcher_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* const value = std::getenv(name)) {
      return static_cast<Rank>(std::strtol(value, nullptr, 10));
    }
  }
  return 0;
}

// For a fault that all ranks have and that ends them. The others give rank 0 time to say it, since
// a launcher may end all ranks once one has failed.
inline void say_for_launch(const std::string& message) {
  if (launcher_rank() == 0) {
    std::fprintf(stderr, "collbench: %s\n", message.c_str());
  } else {
    sleep_for(std::chrono::seconds{2});
  }
}

}  // namespace collbench
