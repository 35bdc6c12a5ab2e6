// What the example programs share: their flags, their clock and their verdict.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string_view>
#include <vector>

namespace example {

inline constexpr int largest_value = 1 << 20;
// Of one array on one rank: 1 GiB of doubles.
inline constexpr double max_cells = 1 << 27;

struct Flag {
  const char* name;
  int* value;
  const char* meaning;
};

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool parse_value(std::string_view text, int& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() && value >= 1 && value <= largest_value;
}

// Reads pairs of "--name N". Prints the usage and returns false at anything else.
inline bool parse_flags(int argc, char** argv, const std::vector<Flag>& flags) {
  for (int i = 1; i < argc; i += 2) {
    const std::string_view word = argv[i];
    const auto flag = std::ranges::find(flags, word, &Flag::name);
    if (flag != flags.end() && i + 1 < argc && parse_value(argv[i + 1], *flag->value)) {
      continue;
    }
    if (world_rank() == 0) {
      std::fprintf(stderr, "cannot use '%s'; these flags take a number from 1 to %d:\n", argv[i],
                   largest_value);
      for (const Flag& known : flags) {
        std::fprintf(stderr, "  %-13s %s\n", known.name, known.meaning);
      }
    }
    return false;
  }
  return true;
}

inline bool fits_in_memory(double cells) {
  if (cells > max_cells && world_rank() == 0) {
    std::fprintf(stderr, "%.0f cells on a rank are over the limit of %.0f\n", cells, max_cells);
  }
  return cells <= max_cells;
}

inline double combined(double value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return value;
}

// Prints the slowest rank's time since `started`, and returns the exit status.
inline int report(const char* name, double started, double error, double allowed) {
  const double seconds = combined(MPI_Wtime() - started, MPI_MAX);
  const bool is_right = error <= allowed;
  if (world_rank() == 0) {
    std::printf("%s: %s, ranks %d, error %.3g of %.3g allowed, seconds %.6f\n", name,
                is_right ? "ok" : "WRONG", world_size(), error, allowed, seconds);
  }
  return is_right ? 0 : 1;
}

}  // namespace example
