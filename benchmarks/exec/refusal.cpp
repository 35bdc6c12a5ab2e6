#include "benchmarks/exec/refusal.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>

#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/launcher.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr int refused_status = 2;

bool has_own_launcher() {
#ifdef OPEN_MPI
  return !variable("PMIX_RANK").empty();
#else
  return !variable("PMI_RANK").empty();
#endif
}

// A rank whose program has started never joins. Lower ranks give up first, and end the others.
bool all_ranks_refuse(Rank rank) {
  const Time deadline = now() + 2s + 100ms * std::min(rank, 100);
  MPI_Request barrier = MPI_REQUEST_NULL;
  PMPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  int is_done = 0;
  while (is_done == 0 && now() < deadline) {
    sleep_for(100us);
    PMPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE);
  }
  return is_done != 0;
}

}  // namespace

bool is_exec(const std::vector<std::string>& arguments) {
  const auto is_help = [](const std::string& word) { return word == "-h" || word == "--help"; };
  return !arguments.empty() && arguments[0] == "exec" &&
         std::none_of(arguments.begin(), std::ranges::find(arguments, "--"), is_help);
}

int refuse_launch(const std::string& message) {
  if (!has_own_launcher()) {
    say_for_launch(message);
    return refused_status;
  }
  Rank rank = 0;
  PMPI_Init(nullptr, nullptr);
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!all_ranks_refuse(rank)) {
    fmt::print(stderr, "collbench: on rank {}: {}\n", rank, message);
    PMPI_Abort(MPI_COMM_WORLD, refused_status);
  }
  if (rank == 0) {
    fmt::print(stderr, "collbench: {}\n", message);
  }
  // The launcher ends all ranks once one has exited with a failure.
  PMPI_Barrier(MPI_COMM_WORLD);
  PMPI_Finalize();
  return refused_status;
}

}  // namespace collbench
