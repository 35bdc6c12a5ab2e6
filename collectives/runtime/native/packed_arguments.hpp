#pragma once

#include <optional>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/native/arguments.hpp"
#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// What the MPI library must be told to solve a problem over its packed buffers. Blocks go to it as
// bytes, and a reduction's as elements of the call's type.
class PackedArguments {
 public:
  // Collective. Throws Unsupported, on all ranks, for a problem too large for MPI's int arguments.
  // The communicator must outlive it.
  PackedArguments(const Problem& problem, const Communicator& communicator);
  PackedArguments(const PackedArguments&) = delete;
  PackedArguments& operator=(const PackedArguments&) = delete;

  const Arguments& for_call(const Call& call) {
    arguments_.send.buffer = input_is_in_place_ ? MPI_IN_PLACE : call.input;
    arguments_.receive.buffer = output_is_in_place_ ? MPI_IN_PLACE : call.output;
    if (combines_) {
      arguments_.send.type = call.type;
      arguments_.op = call.op;
    }
    return arguments_;
  }

 private:
  // The blocks of one buffer, by peer.
  struct Layout {
    std::vector<int> counts;
    std::vector<int> offsets;
    std::vector<MPI_Aint> wide_offsets;
    std::vector<MPI_Datatype> types;

    void add(Range block, Bytes unit);
    Side side(Bytes count) const;
  };

  Arguments arguments_;
  bool combines_;
  bool input_is_in_place_;
  bool output_is_in_place_;
  Layout sent_;
  Layout received_;
  // For a neighbourhood collective.
  std::optional<Communicator> graph_;
};

}  // namespace collbench
