#pragma once

#include <vector>

#include "collectives/schedule/builder.hpp"

namespace collbench {

// One rank's part in a reduction by pairwise exchanges, as Rabenseifner's algorithm and recursive
// doubling use them.
//
// These need a power of two, so the first ranks pair up and one of each pair sits out:
//
//   rank     0 1 2 3 4 5
//   corner   0 - 1 - 2 3
//
// Corners then meet at distance 1, 2, 4, ... Every partial result thus covers a run of ranks,
// which keeps a non-commutative operation in order.
class Hypercube {
 public:
  // What a round of halving left to this rank and to its peer, as parts of the result.
  struct Split {
    Rank peer;
    Range kept;
    Range given;
    // The peer's corner is nearer to the root's than this rank's is.
    bool peer_is_nearer_root;
  };

  // The root never sits out.
  Hypercube(Builder& builder, Rank root);

  // First of all, a rank that sits out hands its input to its partner and gets false.
  bool fold();
  // Leaves the whole result with every corner.
  void exchange_whole();
  // Leaves each corner with its share of the result. Returns the rounds, last one first.
  std::vector<Split> halve();
  // Allreduce: last of all, a rank that sat out gets the result.
  void unfold();

 private:
  Rank rank_at(int corner) const;
  int corner_of(Rank rank) const { return rank < 2 * pairs_ ? rank / 2 : rank - pairs_; }
  bool has_partner() const { return builder_.rank() < 2 * pairs_; }
  bool sits_out() const { return rank_at(corner_) != builder_.rank(); }

  Range part_of(Range whole, Range share) const;
  void absorb(Rank peer, Range share, bool in_rank_order);
  void bring_home(Range share);

  Builder& builder_;
  Rank root_;
  int corners_;
  int pairs_;
  int corner_;
  // Where the result belongs: the output, or scratch on a rank that has none.
  Range home_;
  Range spare_;
  // Where the partial result is now: the input, home_ or spare_.
  Range partial_;
};

}  // namespace collbench
