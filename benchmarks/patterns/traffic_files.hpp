#pragma once

#include "benchmarks/patterns/input_file.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// In one call, over all ranks. No sum of cells comes near overflowing.
inline constexpr Bytes max_traffic = 1024 * 1024 * GiB;

// Bytes from each row to each column, folded to `ranks` by summing. Throws InputError.
Traffic read_byte_matrix(const InputFile& file, int ranks);

bool is_matrix_market(const InputFile& file);
// What the ranks exchange to multiply the file's matrix, split by rows, with a vector of doubles.
// Throws InputError.
Traffic read_halo_exchange(const InputFile& file, int ranks);

bool is_profiler_counts(const InputFile& file);
// One call of the block of collective_profiler's counts that moved the most bytes, folded to
// `ranks` by summing. Throws InputError.
Traffic read_profiler_counts(const InputFile& file, int ranks);

}  // namespace collbench
