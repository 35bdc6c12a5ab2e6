// An MPI program that reports what a rank of the lab sees.
//
//   lab_probe incast            all send 1 MiB to rank 0, which prints the switch's drops
//   lab_probe rerate NODE MBIT  prints the payload rate from rank 0 to 1 and back, sets the node's
//                               link, and prints both again
//   lab_probe rerate-uplink RACK MBIT  the same for a rack's uplink
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <string>
#include <vector>

#include "harness/testbed/process.hpp"
#include "harness/testbed/testbed.hpp"

namespace {

using collbench::KiB;
using collbench::MiB;

void incast(int rank, int ranks) {
  std::vector<char> block(MiB);
  if (rank != 0) {
    MPI_Send(block.data(), MiB, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return;
  }
  std::vector<char> all(MiB * ranks);
  std::vector<MPI_Request> requests(ranks - 1);
  for (int peer = 1; peer < ranks; ++peer) {
    MPI_Irecv(&all[MiB * peer], MiB, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[peer - 1]);
  }
  MPI_Waitall(ranks - 1, requests.data(), MPI_STATUSES_IGNORE);
  fmt::print("{}\n", collbench::switch_drops().value_or(-1));
}

// Noise only ever slows a transfer, so the best of three is the link's rate.
double best_mbit(int rank, int sender) {
  constexpr int size = 256 * KiB;
  std::vector<char> block(size);
  double best = 0;
  for (int repeat = 0; repeat < 3; ++repeat) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (rank == sender) {
      MPI_Send(block.data(), size, MPI_CHAR, 1 - sender, 0, MPI_COMM_WORLD);
    } else if (rank == 1 - sender) {
      MPI_Recv(block.data(), size, MPI_CHAR, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    best = std::max(best, size * 8e-6 / (MPI_Wtime() - start));
  }
  return best;
}

void print_rates(int rank) {
  const double there = best_mbit(rank, 0);
  const double back = best_mbit(rank, 1);
  if (rank == 0) {
    fmt::print("{:.1f} {:.1f}\n", there, back);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "incast") {
    incast(rank, ranks);
  } else {
    print_rates(rank);
    if (rank == 0 && words[0] == "rerate-uplink") {
      collbench::run_tool(
          {collbench::variable("COLLBENCH_SET_UPLINK_RATE"), words.at(1), words.at(2)});
    } else if (rank == 0) {
      collbench::set_link_rate(std::stoi(words.at(1)), std::stod(words.at(2)));
    }
    print_rates(rank);
  }
  MPI_Finalize();
  return 0;
}
