#pragma once

#include <functional>
#include <future>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"

namespace collbench {

// Finds the ranks that hang, while the others are stuck waiting for them. A rank that waits inside
// MPI still confirms a synchronous send, and one that is stopped, cut off or stuck elsewhere does
// not. Rank 0 asks from a thread of its own, and so does a rank of another node in case it is 0.
class HangDetector {
 public:
  // Gets the silent ranks, if any are known, on one rank. The launch ends when it returns.
  using Handler = std::function<void(const std::vector<Rank>& silent)>;

  // How long before its limit a launch must be done.
  static constexpr std::chrono::seconds duration{7};
  static constexpr std::chrono::seconds time_to_answer{1};

  // For all ranks of the world, one at a time. It waits for no other rank. Without
  // MPI_THREAD_MULTIPLE it only keeps the limit, and a simulation has none.
  HangDetector(Placement placement, Time limit, Handler on_overrun);
  HangDetector(const HangDetector&) = delete;
  HangDetector& operator=(const HangDetector&) = delete;
  ~HangDetector();

 private:
  void watch(std::future<void> done, Time limit) const;
  std::vector<Rank> find_silent() const;
  // Rank 0's thread may live on while its rank hangs, and must then leave the report to the backup.
  void send_notice() const;
  bool has_notice() const;

  // Making a private communicator could hang too, and nothing else sends on this one.
  Communicator ranks_ = Communicator::borrow(MPI_COMM_WORLD);
  Placement placement_;
  Handler on_overrun_;
  std::vector<MPI_Request> answers_;
  std::promise<void> done_;
  std::future<void> watching_;
};

}  // namespace collbench
