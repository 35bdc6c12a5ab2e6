#pragma once

#include <sys/types.h>

#include <cstddef>
#include <vector>

#include "collectives/runtime/shm/ring.hpp"

namespace collbench {

// The private memory of the node's other ranks, as far as the kernel copies from and to it.
class PeerMemory {
 public:
  // Collective over the node. It is usable on all ranks or on none: the rules for ptrace, a
  // container or separate process ids may be in the way.
  explicit PeerMemory(ShmRing& ring);

  bool is_usable() const { return is_usable_; }
  // For all ranks at the same point.
  void give_up() { is_usable_ = false; }

  // `remote` is an address in that rank's process. False if the kernel refuses.
  bool read(Rank peer, const std::byte* remote, std::byte* local, Bytes size) const;
  bool write(Rank peer, std::byte* remote, const std::byte* local, Bytes size) const;

 private:
  std::vector<pid_t> processes_;
  bool is_usable_ = false;
};

}  // namespace collbench
