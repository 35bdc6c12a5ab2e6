#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// A communicator's tags fall into lanes, so that calls in flight at once cannot meet. Blocking
// calls take lane 0, and the others take the rest in turn.
inline constexpr int tag_lanes = 8;
inline constexpr int tags_per_lane = 4095;
// The least that MPI guarantees. The last of them is in no lane.
inline constexpr int tags_per_communicator = 32768;

// Where one rank gets a communicator's messages.
struct Mailbox {
  Rank rank = 0;
  int first_tag = 0;
  // Equal for ranks that share memory.
  int node = 0;
};

// The private MPI communicator and the tags on which a communicator's messages travel.
class MessageContext {
 public:
  // Without mailboxes, ranks keep their numbers. `owner` keeps the handle and the tags reserved.
  MessageContext(MPI_Comm handle, std::shared_ptr<const void> owner,
                 std::vector<Mailbox> mailboxes = {})
      : handle_{handle}, owner_{std::move(owner)}, mailboxes_{std::move(mailboxes)} {}

  MPI_Comm handle() const { return handle_; }
  const std::vector<Mailbox>& mailboxes() const { return mailboxes_; }
  Mailbox mailbox(Rank rank) const { return mailboxes_.empty() ? Mailbox{rank} : mailboxes_[rank]; }

  // All ranks start their calls in one order, so all get the same lane.
  int next_lane() { return last_lane_ = last_lane_ % (tag_lanes - 1) + 1; }

 private:
  MPI_Comm handle_;
  std::shared_ptr<const void> owner_;
  std::vector<Mailbox> mailboxes_;
  int last_lane_ = 0;
};

}  // namespace collbench
