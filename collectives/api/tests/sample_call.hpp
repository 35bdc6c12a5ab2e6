#pragma once

#include <collbench/collbench.hpp>
#include <optional>
#include <vector>

#include "collectives/base/units.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/schedule/collective.hpp"

namespace collbench {

// How a call departs from the plainest one. Ranks must agree on all but `spacing`.
struct Oddities {
  // Blocks are of different sizes and some are empty, where the collective allows that.
  bool is_uneven = false;
  // Blocks lie in reverse with a gap between them, where the collective has displacements.
  bool is_scattered = false;
  bool in_place = false;
  // A reduction joins digits instead of adding.
  bool keeps_order = false;
  // Chooses among ints, pairs of ints, and ints with gaps, for each side and block.
  std::optional<int> spacing;
};

// A call of any collective that the library serves, with its buffers and the result that MPI
// prescribes. What MPI ignores is garbage.
class SampleCall {
 public:
  SampleCall(Collective collective, MPI_Comm comm, int count, int root = 0, Oddities oddities = {});
  SampleCall(const SampleCall&) = delete;
  SampleCall& operator=(const SampleCall&) = delete;

  // Gives the buffers other data than in the rounds before.
  void refill();
  int call();
  PlannedCall plan();
  // Also false if a gap or the input was written.
  bool is_right() const;

 private:
  struct Buffer {
    std::vector<int> memory;
    void* address = nullptr;
    std::vector<int> counts;
    std::vector<int> displacements;
    std::vector<MPI_Datatype> types;
    // Of each block, in ints.
    std::vector<int> starts;
    std::vector<int> strides;
  };

  int ints_between(Rank from, Rank to) const;
  int value(Rank from, Rank to, int index) const;
  int result(Rank from, int index) const;
  void lay_out(Buffer& buffer, const std::vector<int>& sizes, int way);

  const CollectiveSpec& spec_;
  MPI_Comm comm_;
  int count_;
  Rank root_;
  Oddities oddities_;
  Rank rank_ = 0;
  int ranks_ = 0;
  int round_ = 0;
  bool gives_ = false;
  bool gets_ = false;
  std::vector<OwnedType> types_;
  std::optional<OwnedOp> join_;
  Buffer input_;
  Buffer output_;
  std::vector<int> input_before_;
  std::vector<int> wanted_;
  // What an in-place reduce_scatter leaves after its result is undefined.
  std::size_t defined_ = 0;
};

}  // namespace collbench
