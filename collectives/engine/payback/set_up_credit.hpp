#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Nothing tells at a communicator's first call whether many will follow. Most programs keep a few
// communicators for long, so a process may set up a few before their calls have paid for that, and
// a further one now and then. Any thread may use this.
class SetUpCredit {
 public:
  static constexpr int max_at_once = 16;
  // After a refusal, so many communicators of the same ranks are refused without asking, since even
  // asking shows beside making one.
  static constexpr int refused_unasked = 63;

  // Collective, at a communicator's first call. True, and one credit spent, if all ranks have one
  // and are ready. `members` are the ranks on the policy's platform.
  bool grants(MPI_Comm comm, const std::vector<Rank>& members, bool is_ready, bool has_threads);

 private:
  std::mutex mutex_;
  // A token bucket: when all credits will be back.
  Time full_at_{};
  // By a digest of the members. MPI has them all call their communicators in one order, unless they
  // have threads, so they all hold the same number here.
  std::unordered_map<std::uint64_t, int> refusals_left_;
};

}  // namespace collbench
