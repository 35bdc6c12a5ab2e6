// A transport sweep in the manner of Sweep3D. Each cell of a 3-D grid needs its three upwind
// neighbours, so work crosses the 2-D grid of ranks as a wave, one block of planes at a time.
//
// An iteration sweeps from each of the four corners, with blocking sends and receives, and ends in
// an allreduce. The sources are made for a known solution, against which every cell is checked.
#include <array>
#include <cmath>

#include "program.hpp"

namespace example {
namespace {

struct Sizes {
  int nx = 32;
  int ny = 256;
  int nz = 256;
  int block = 64;
};

// One direction of the grid of ranks, as a sweep meets it.
struct Axis {
  int upwind = MPI_PROC_NULL;
  int downwind = MPI_PROC_NULL;
  int ranks_before = 0;

  Axis(MPI_Comm grid, int dimension, int direction) {
    std::array<int, 2> extent{};
    std::array<int, 2> periodic{};
    std::array<int, 2> place{};
    MPI_Cart_get(grid, 2, extent.data(), periodic.data(), place.data());
    MPI_Cart_shift(grid, dimension, direction, &upwind, &downwind);
    ranks_before = direction > 0 ? place[dimension] : extent[dimension] - 1 - place[dimension];
  }
};

// Cells count from the corner at which the sweep starts.
class Sweep {
 public:
  Sweep(MPI_Comm grid, const Sizes& sizes)
      : grid_{grid},
        sizes_{sizes},
        x_face_(1L * sizes.block * sizes.ny),
        y_face_(1L * sizes.block * sizes.nx),
        z_face_(1L * sizes.ny * sizes.nx) {}

  // Returns the largest error. `level` differs between sweeps, so that stale data shows.
  double run(const Axis& x, const Axis& y, double level) {
    origin_ = level + 1.0 * x.ranks_before * sizes_.nx + 2.0 * y.ranks_before * sizes_.ny;
    fill(z_face_, sizes_.nx, [&](int j, int i) { return exact(i, j, -1); });
    double error = 0;
    for (int first = 0; first < sizes_.nz; first += sizes_.block) {
      const int planes = std::min(sizes_.block, sizes_.nz - first);
      if (x.upwind == MPI_PROC_NULL) {
        fill(x_face_, sizes_.ny, [&](int k, int j) { return exact(-1, j, first + k); });
      }
      if (y.upwind == MPI_PROC_NULL) {
        fill(y_face_, sizes_.nx, [&](int k, int i) { return exact(i, -1, first + k); });
      }
      const int x_count = planes * sizes_.ny;
      const int y_count = planes * sizes_.nx;
      MPI_Recv(x_face_.data(), x_count, MPI_DOUBLE, x.upwind, 0, grid_, MPI_STATUS_IGNORE);
      MPI_Recv(y_face_.data(), y_count, MPI_DOUBLE, y.upwind, 1, grid_, MPI_STATUS_IGNORE);
      error = std::max(error, solve_block(first, planes));
      MPI_Send(x_face_.data(), x_count, MPI_DOUBLE, x.downwind, 0, grid_);
      MPI_Send(y_face_.data(), y_count, MPI_DOUBLE, y.downwind, 1, grid_);
    }
    return error;
  }

 private:
  double exact(int i, int j, int k) const { return origin_ + i + 2.0 * j + 3.0 * k; }

  template <class Value>
  static void fill(std::vector<double>& face, int row_length, Value value) {
    for (int row = 0; row < std::ssize(face) / row_length; ++row) {
      for (int column = 0; column < row_length; ++column) {
        face[1L * row * row_length + column] = value(row, column);
      }
    }
  }

  // Each face holds the inflow before, and the outflow afterwards.
  double solve_block(int first, int planes) {
    double error = 0;
    for (int k = 0; k < planes; ++k) {
      double* const from_y = &y_face_[1L * k * sizes_.nx];
      for (int j = 0; j < sizes_.ny; ++j) {
        double* const from_z = &z_face_[1L * j * sizes_.nx];
        double flux = x_face_[1L * k * sizes_.ny + j];
        for (int i = 0; i < sizes_.nx; ++i) {
          const double expected = exact(i, j, first + k);
          const double source = expected + 6;
          flux = (source + from_y[i] + from_z[i] + flux) / 4;
          from_y[i] = flux;
          from_z[i] = flux;
          error = std::max(error, std::abs(flux - expected));
        }
        x_face_[1L * k * sizes_.ny + j] = flux;
      }
    }
    return error;
  }

  MPI_Comm grid_;
  Sizes sizes_;
  double origin_ = 0;
  std::vector<double> x_face_;
  std::vector<double> y_face_;
  std::vector<double> z_face_;
};

int run_wavefront(const Sizes& sizes, int iterations) {
  const double started = MPI_Wtime();
  std::array<int, 2> extent{};
  const std::array<int, 2> periodic{};
  MPI_Dims_create(world_size(), 2, extent.data());
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, extent.data(), periodic.data(), 0, &grid);

  Sweep sweep{grid, sizes};
  double error = 0;
  double level = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (const int along_x : {1, -1}) {
      for (const int along_y : {1, -1}) {
        error = std::max(error, sweep.run({grid, 0, along_x}, {grid, 1, along_y}, ++level));
      }
    }
    error = combined(error, MPI_MAX);
  }
  MPI_Comm_free(&grid);
  // All values are whole numbers, which doubles hold exactly.
  return report("wavefront", started, error, 0);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  example::Sizes sizes;
  auto& [nx, ny, nz, block] = sizes;
  int iterations = 10;
  const bool can_run =
      example::parse_flags(
          argc, argv,
          {{"--nx", &nx, "cells along x on each rank"},
           {"--ny", &ny, "cells along y on each rank"},
           {"--nz", &nz, "planes"},
           {"--block", &block, "planes in a message, which has 8 x block x ny (or nx) bytes"},
           {"--iterations", &iterations, "iterations of four sweeps"}}) &&
      example::fits_in_memory(std::max({1.0 * nx * ny, 1.0 * block * nx, 1.0 * block * ny}));
  const int status = can_run ? example::run_wavefront(sizes, iterations) : 2;
  MPI_Finalize();
  return status;
}
