// Conjugate gradients for a screened Poisson equation on a 2-D grid, a strip of rows to each rank.
//
// An iteration sends one row to each neighbour while it multiplies the inner rows, and has two
// allreduces of one number. The solution is known, so the error is held to the method's bound.
#include <array>
#include <cmath>

#include "program.hpp"

namespace example {
namespace {

constexpr double diagonal = 4.01;
constexpr double condition_number = (diagonal + 4) / (diagonal - 4);
// Of the squared residual. A solve that gets here starts again, long before numbers underflow.
constexpr double converged = 1e-24;

// A rank's rows, with a frame of zeros or of its neighbours' rows.
class Strip {
 public:
  Strip(int rows, int width) : rows_{rows}, width_{width}, cells_((rows + 2UL) * (width + 2UL)) {}

  int rows() const { return rows_; }
  int width() const { return width_; }
  // From -1 to rows(); a row's cells go from -1 to width().
  double* operator[](int row) { return &cells_[(row + 1L) * (width_ + 2L) + 1]; }

  template <class Term>
  double sum(Term term) const {
    double total = 0;
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < width_; ++column) {
        total += term(row, column);
      }
    }
    return combined(total, MPI_SUM);
  }

 private:
  int rows_;
  int width_;
  std::vector<double> cells_;
};

void multiply_row(Strip& in, Strip& out, int row) {
  const double* const above = in[row - 1];
  const double* const here = in[row];
  const double* const below = in[row + 1];
  double* const result = out[row];
  for (int i = 0; i < in.width(); ++i) {
    result[i] = diagonal * here[i] - here[i - 1] - here[i + 1] - above[i] - below[i];
  }
}

void multiply(Strip& in, Strip& out) {
  const int rank = world_rank();
  const int up = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int down = rank + 1 < world_size() ? rank + 1 : MPI_PROC_NULL;
  const int last = in.rows() - 1;
  std::array<MPI_Request, 4> halos{};
  MPI_Irecv(in[-1], in.width(), MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &halos[0]);
  MPI_Irecv(in[last + 1], in.width(), MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &halos[1]);
  MPI_Isend(in[0], in.width(), MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &halos[2]);
  MPI_Isend(in[last], in.width(), MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &halos[3]);
  for (int row = 1; row < last; ++row) {
    multiply_row(in, out, row);
  }
  MPI_Waitall(halos.size(), halos.data(), MPI_STATUSES_IGNORE);
  multiply_row(in, out, 0);
  multiply_row(in, out, last);
}

// With its frame, so that the right-hand side owes nothing to the exchange that is being checked.
Strip known_solution(int rows, int width) {
  Strip solution{rows, width};
  for (int row = -1; row <= rows; ++row) {
    const long global = long{world_rank()} * rows + row;
    const bool is_inside = global >= 0 && global < long{world_size()} * rows;
    for (int column = 0; is_inside && column < width; ++column) {
      solution[row][column] = static_cast<double>((global * 31 + column * 17L) % 101 + 1) / 101;
    }
  }
  return solution;
}

// Takes at most `limit` iterations from x = 0, and returns how many.
int solve(const Strip& right_side, Strip& x, int limit) {
  x = Strip{x.rows(), x.width()};
  Strip r = right_side;
  Strip p = right_side;
  Strip q = x;
  const double first = x.sum([&](int i, int j) { return r[i][j] * r[i][j]; });
  int done = 0;
  for (double residual = first; done < limit && residual > converged * first; ++done) {
    multiply(p, q);
    const double step = residual / x.sum([&](int i, int j) { return p[i][j] * q[i][j]; });
    const double next = x.sum([&](int i, int j) {
      x[i][j] += step * p[i][j];
      r[i][j] -= step * q[i][j];
      return r[i][j] * r[i][j];
    });
    const double kept = next / residual;
    for (int i = 0; i < p.rows(); ++i) {
      for (int j = 0; j < p.width(); ++j) {
        p[i][j] = r[i][j] + kept * p[i][j];
      }
    }
    residual = next;
  }
  return done;
}

// In the matrix's norm, k iterations leave at most 2 ((sqrt(c) - 1) / (sqrt(c) + 1))^k.
double error_over_bound(Strip& x, Strip& solution, Strip& right_side, int iterations) {
  Strip product{x.rows(), x.width()};
  multiply(x, product);
  const double before = x.sum([&](int i, int j) { return solution[i][j] * right_side[i][j]; });
  const double after = x.sum([&](int i, int j) {
    return (solution[i][j] - x[i][j]) * (right_side[i][j] - product[i][j]);
  });
  const double root = std::sqrt(condition_number);
  const double bound = std::clamp(2 * std::pow((root - 1) / (root + 1), iterations), 1e-9, 1.0);
  return std::isfinite(after) ? std::sqrt(std::abs(after) / before) / bound : HUGE_VAL;
}

int run_cg(int rows, int width, int iterations) {
  const double started = MPI_Wtime();
  Strip solution = known_solution(rows, width);
  Strip right_side{rows, width};
  for (int row = 0; row < rows; ++row) {
    multiply_row(solution, right_side, row);
  }
  Strip x{rows, width};
  double worst = 0;
  for (int left = iterations; left > 0;) {
    const int taken = solve(right_side, x, left);
    worst = std::max(worst, error_over_bound(x, solution, right_side, taken));
    left -= taken;
  }
  return report("cg", started, worst, 1);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int width = 16384;
  int rows = 32;
  int iterations = 200;
  const bool can_run =
      example::parse_flags(argc, argv,
                           {{"--width", &width, "cells in a row; a message has 8 bytes for each"},
                            {"--rows", &rows, "rows on each rank"},
                            {"--iterations", &iterations, "iterations"}}) &&
      example::fits_in_memory(1.0 * rows * width);
  const int status = can_run ? example::run_cg(rows, width, iterations) : 2;
  MPI_Finalize();
  return status;
}
