#include "benchmarks/common/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "benchmarks/common/start_cost.hpp"
#include "benchmarks/common/table.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "harness/health/hang_detector.hpp"
#include "harness/testbed/testbed.hpp"

namespace collbench {
namespace {

Time opening_time{};
std::optional<HangDetector> start_watch;

// Neither the nodes nor their names are known yet.
void begin_start_watch() {
  std::vector<Rank> ranks(Communicator::borrow(MPI_COMM_WORLD).size());
  std::iota(ranks.begin(), ranks.end(), 0);
  start_watch.emplace(
      Placement{ranks, ranks}, std::chrono::minutes{1}, [](const std::vector<Rank>& silent) {
        fmt::print(stderr, "collbench: the ranks cannot reach each other{}{}\n",
                   silent.empty() ? "" : "; no answer came from ", first_few(silent));
      });
}

}  // namespace

Time time_to_open_forcing() {
  return opening_time;
}

Session::Session(bool is_watched) {
  const auto begun = std::chrono::steady_clock::now();
  forcing_.emplace();
  opening_time = std::chrono::steady_clock::now() - begun;
  int provided = 0;
  if (is_watched && !time_is_simulated()) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    begin_start_watch();
  } else {
    MPI_Init(nullptr, nullptr);
  }
  set_oversubscribed(detect_oversubscription(Communicator::duplicate(MPI_COMM_WORLD)));
}

void end_start_watch() {
  start_watch.reset();
}

Session::~Session() {
  end_start_watch();
  // The launcher ends all ranks once one has exited with a failure: let rank 0 finish first.
  std::fflush(nullptr);
  PMPI_Barrier(MPI_COMM_WORLD);
  forcing_.reset();
  MPI_Finalize();
}

void Session::abort() const {
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

bool needs_mpi(const Arguments& arguments, const std::vector<Subcommand>& subcommands) {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMI_SIZE") != nullptr) {
    return true;
  }
  const auto is_help = [](const std::string& word) { return word == "-h" || word == "--help"; };
  const auto is_named_and_measures = [&](const Subcommand& subcommand) {
    return subcommand.needs_mpi && subcommand.name == arguments[0];
  };
  return !arguments.empty() && std::ranges::any_of(subcommands, is_named_and_measures) &&
         std::ranges::none_of(arguments, is_help);
}

std::string share_config(const std::string& path) {
  const Communicator ranks = Communicator::duplicate(MPI_COMM_WORLD);
  std::string text;
  ranks.on_first_rank([&] { text = read_config(path); });
  return ranks.broadcast_list(text);
}

void refuse_lone_rank() {
  if (current_testbed() || Communicator::duplicate(MPI_COMM_WORLD).size() > 1) {
    return;
  }
  constexpr const char* other_mpi = "use the mpirun of the MPI that collbench was built with";
  constexpr const char* no_pmi =
      "start collbench with mpirun, or with srun --mpi=pmix (srun --mpi=list names the choices)";
  for (const auto& [name, hint] : {std::pair{"SLURM_NTASKS", no_pmi},
                                   {"OMPI_COMM_WORLD_SIZE", other_mpi},
                                   {"PMI_SIZE", other_mpi}}) {
    const char* const value = std::getenv(name);
    if (value != nullptr && parse_number(value) > 1) {
      throw InputError(
          fmt::format("{0} is {1}, but MPI sees a world of 1 rank: {2}. If one rank is what you "
                      "want, unset {0}",
                      name, value, hint));
    }
  }
}

bool is_output_rank() {
  int started = 0;
  Rank rank = 0;
  PMPI_Initialized(&started);
  if (started != 0) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  return rank == 0;
}

int print_once(const std::string& text) {
  if (is_output_rank()) {
    fmt::print("{}", text);
  }
  return 0;
}

}  // namespace collbench
