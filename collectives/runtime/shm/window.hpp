#pragma once

#include <cstddef>
#include <memory>

#include "collectives/runtime/mpi/placement.hpp"

namespace collbench {

// Memory that all ranks of a node see: a zeroed part for each, starting on a page of its own.
// It is no MPI window, which would take a context id and make freeing wait for all ranks.
class SharedWindow {
 public:
  // In one process at a time, which bounds the memory of a program with many communicators.
  static constexpr int max_windows = 64;

  // Collective over all nodes. Throws Unsupported, on all ranks, if any cannot have its window.
  SharedWindow(const Communicator& ranks, const Placement& placement, Bytes part_size);

  // Parts are numbered as the ranks are on their node.
  int parts() const { return parts_; }
  int own_part() const { return own_part_; }
  std::byte* part(int number) const { return memory_.get() + number * stride_; }

 private:
  struct Unmap {
    Bytes size;
    void operator()(std::byte* memory) const;
  };

  void map(int descriptor);

  Bytes stride_;
  int parts_;
  int own_part_;
  std::unique_ptr<std::byte, Unmap> memory_{nullptr, {}};
};

}  // namespace collbench
