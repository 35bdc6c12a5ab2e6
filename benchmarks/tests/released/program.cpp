// Written against the header of release 0.1.0, for 2 ranks. Rank 0 prints what each call gave.
#include <array>
#include <collbench/collbench.hpp>
#include <iostream>
#include <utility>

namespace {

using collbench::PlannedCall;
using Ints = std::array<int, 4>;

constexpr std::array<int, 2> counts{1, 2};
constexpr std::array<int, 2> places{3, 0};
int rank = 0;

void show(const char* name, int code, const Ints& own) {
  std::array<int, 8> all{};
  MPI_Gather(own.data(), 4, MPI_INT, all.data(), 4, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    std::cout << name << (code == MPI_SUCCESS ? ":" : " failed:");
    for (const int value : all) {
      std::cout << ' ' << value;
    }
    std::cout << '\n';
  }
}

// Each collective is made once directly and once as a planned call, on the same arguments.
template <class Direct, class Planner, class... Arguments>
void both_ways(const char* name, Ints& output, Direct direct, Planner planner,
               Arguments... arguments) {
  const Ints before = output;
  show(name, direct(arguments...), output);
  output = before;
  PlannedCall planned = planner(arguments...);
  show(name, planned.run(), output);
  output = {};
}

void make_calls(MPI_Comm comm) {
  const Ints input{10 * rank + 1, 10 * rank + 2, 10 * rank + 3, 10 * rank + 4};
  const int* const in = input.data();
  Ints output = input;
  int* const out = output.data();
  both_ways("bcast", output, &collbench::bcast, &PlannedCall::bcast, out, 3, MPI_INT, 1, comm);
  both_ways("gather", output, &collbench::gather, &PlannedCall::gather, in, 2, MPI_INT, out, 2,
            MPI_INT, 1, comm);
  both_ways("gatherv", output, &collbench::gatherv, &PlannedCall::gatherv, in, counts[rank],
            MPI_INT, out, counts.data(), places.data(), MPI_INT, 0, comm);
  both_ways("reduce", output, &collbench::reduce, &PlannedCall::reduce, in, out, 4, MPI_INT,
            MPI_SUM, 0, comm);
  both_ways("allreduce", output, &collbench::allreduce, &PlannedCall::allreduce, in, out, 4,
            MPI_INT, MPI_PROD, comm);
  const std::array<int, 2> received{counts[rank], counts[rank]};
  const std::array<int, 2> received_places{0, 2};
  both_ways("alltoallv", output, &collbench::alltoallv, &PlannedCall::alltoallv, in, counts.data(),
            places.data(), MPI_INT, out, received.data(), received_places.data(), MPI_INT, comm);
}

void use_options(const char* tuning_file) {
  collbench::Options options;
  options.tuning_file = tuning_file;
  options.force = "bcast=chain";
  options.adapt = false;
  options.report = true;
  const bool accepted = collbench::reconfigure(MPI_COMM_WORLD, options);
  int value = rank;
  collbench::bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
  collbench::bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
  const collbench::Statistics seen = collbench::statistics(MPI_COMM_WORLD);

  PlannedCall first = PlannedCall::bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  PlannedCall second{std::move(first)};
  first = std::move(second);
  if (rank == 0) {
    std::cout << "accepted: " << accepted << "\nvariant: " << std::as_const(first).variant()
              << "\nstatistics: " << seen.handled << ' ' << seen.passed_on << ' ' << seen.plans_made
              << ' ' << seen.adaptations << ' ' << seen.cached_plans << ' '
              << (seen.cached_bytes > 0) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  use_options(argv[1]);

  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const bool refused =
      !collbench::reconfigure(comm, collbench::Options{"", "bcast=none", false, false});
  const bool accepted = collbench::reconfigure(comm);
  if (rank == 0) {
    std::cout << "refused, then accepted: " << refused << ' ' << accepted << '\n';
  }
  make_calls(comm);
  MPI_Comm_free(&comm);
  MPI_Finalize();
}
