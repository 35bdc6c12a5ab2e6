#pragma once

#include <mpi.h>

#include <string_view>
#include <vector>

namespace application {

// The counts and displacements of one buffer, in doubles.
struct Blocks {
  std::vector<double> data;
  std::vector<int> counts;
  std::vector<int> starts;

  void add(int count) {
    counts.push_back(count);
    starts.push_back(static_cast<int>(data.size()));
    data.resize(data.size() + count, -1);
  }
};

struct Buffers {
  Blocks sent;
  Blocks received;
  // Of a block, where all are alike.
  int count = 0;
  MPI_Comm comm = MPI_COMM_NULL;
};

// Whose blocks are cut to an eighth, unless they are among the first two ranks.
enum class SmallBlocks { nobody, senders, receivers };

// A collective on doubles with root 0, as MPI defines it. The defaults describe MPI_Allgather.
struct CallSpec {
  std::string_view name;
  bool from_root_only = false;
  bool to_root_only = false;
  bool has_block_per_receiver = false;
  bool sums = false;
  SmallBlocks small_blocks = SmallBlocks::nobody;
  // With `direct`, it calls PMPI_X.
  void (*call)(bool direct, Buffers& buffers) = nullptr;
};

// Null if there is none.
const CallSpec* find_call(std::string_view name);

}  // namespace application
