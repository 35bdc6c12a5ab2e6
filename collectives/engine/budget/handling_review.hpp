#pragma once

#include <cstdint>

#include "collectives/engine/budget/debt.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Keeps the inspecting and packing of one collective's arguments from costing more than a plan
// gains. A rank sees only its own datatypes, so now and then all vote on the calls since the last
// vote, and if they were dear for any rank, the next calls go straight to the MPI library.
//
//   calls:  |--|----|--------|--------x . . . |--x . . . . . . |--|----|
//           | a vote for going on     x a vote for a pause     . passed on
//
// A long call brings on a vote by itself, which comes before it is packed.
class HandlingReview {
 public:
  // It never votes.
  HandlingReview() = default;
  // `vote` is what one takes.
  explicit HandlingReview(Time vote);

  bool is_on() const { return vote_ > Time::zero(); }
  // A call that costs nothing to handle need only be counted against this.
  Debt& until_vote() { return until_vote_; }

  // Collective. `call` is the call's time in the library, and `handling` what this rank adds to it.
  // Returns how many calls to pass on, this one included.
  std::int64_t calls_to_pass_on(Time call, Time handling, const Communicator& ranks);

 private:
  Debt until_vote_;
  Time vote_{};
  Time period_{};
  Time pause_{};
  Time handling_{};
};

}  // namespace collbench
