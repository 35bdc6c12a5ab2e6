#include "benchmarks/commands/session.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "collectives/runtime/clock.hpp"
#include "collectives/runtime/placement.hpp"

namespace collbench {

Session::Session() : forcing_{std::in_place} {
  MPI_Init(nullptr, nullptr);
  set_crowded(is_oversubscribed(Communicator::duplicate(MPI_COMM_WORLD)));
}

Session::~Session() {
  // The launcher ends all ranks once one has exited with a failure: let the speaker finish first.
  std::fflush(nullptr);
  PMPI_Barrier(MPI_COMM_WORLD);
  forcing_.reset();
  MPI_Finalize();
}

void Session::abort() const {
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

bool needs_mpi(const std::vector<std::string>& arguments) {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMI_SIZE") != nullptr) {
    return true;
  }
  const auto is_help = [](const std::string& word) { return word == "-h" || word == "--help"; };
  return !arguments.empty() &&
         (arguments[0] == "run" || arguments[0] == "calibrate" || arguments[0] == "tune") &&
         std::ranges::none_of(arguments, is_help);
}

bool is_speaker() {
  int started = 0;
  Rank rank = 0;
  PMPI_Initialized(&started);
  if (started != 0) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  return rank == 0;
}

}  // namespace collbench
