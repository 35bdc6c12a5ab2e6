// Ranks pull their vectors towards the common average, as in data-parallel training.
//
//   mpirun -np 4 ./average [tuning.json]
#include <collbench/collbench.hpp>
#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  collbench::Options options;
  options.tuning_file = argc > 1 ? argv[1] : "";
  options.adapt = true;
  collbench::reconfigure(MPI_COMM_WORLD, options);

  int steps = rank == 0 ? 40 : 0;
  collbench::bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);

  const int length = 1 << 15;
  std::vector<double> mine(length, rank);
  std::vector<double> sum(length);
  auto add_up = collbench::PlannedCall::allreduce(mine.data(), sum.data(), length, MPI_DOUBLE,
                                                  MPI_SUM, MPI_COMM_WORLD);
  for (int step = 0; step < steps; ++step) {
    add_up.run();
    for (int i = 0; i < length; ++i) {
      mine[i] = (mine[i] + sum[i] / ranks) / 2;
    }
  }
  if (rank == 0) {
    std::printf("average %.3f, by %s\n", mine.back(), add_up.variant().c_str());
  }
  MPI_Finalize();
}
