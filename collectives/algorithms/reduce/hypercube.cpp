#include "collectives/algorithms/reduce/hypercube.hpp"

#include <algorithm>
#include <bit>

namespace collbench {

Hypercube::Hypercube(Builder& builder, Rank root)
    : builder_{builder},
      root_{root},
      corners_{static_cast<int>(std::bit_floor<unsigned>(builder.problem().ranks))},
      pairs_{builder.problem().ranks - corners_},
      corner_{corner_of(builder.rank())},
      home_{builder.output()},
      partial_{builder.unsaved_input()} {
  if (home_.size == 0 && !sits_out()) {
    home_ = builder.scratch(partial_.size);
  }
}

Rank Hypercube::rank_at(int corner) const {
  if (corner == corner_of(root_)) {
    return root_;
  }
  return corner < pairs_ ? 2 * corner : corner + pairs_;
}

bool Hypercube::fold() {
  const Rank partner = builder_.rank() ^ 1;
  if (partial_.size == 0) {
    return false;
  }
  if (sits_out()) {
    builder_.send(partner, partial_);
    return false;
  }
  if (has_partner()) {
    absorb(partner, home_, !builder_.problem().commutative);
  }
  return true;
}

void Hypercube::exchange_whole() {
  for (int distance = 1; distance < corners_; distance *= 2) {
    const Rank peer = rank_at(corner_ ^ distance);
    builder_.send(peer, partial_);
    // Both compute this result, and only the same operand order promises them the same bits.
    absorb(peer, home_, /*in_rank_order=*/true);
  }
  bring_home(home_);
}

std::vector<Hypercube::Split> Hypercube::halve() {
  const Bytes element = builder_.problem().element_size;
  std::vector<Split> rounds;
  Range kept = home_;
  for (int distance = 1; distance < corners_; distance *= 2) {
    const Bytes cut = divide_up(kept.size / element, 2) * element;
    Range given = kept.slice(cut, kept.size - cut);
    kept.size = cut;
    if ((corner_ & distance) != 0) {
      std::swap(kept, given);
    }
    const Rank peer = rank_at(corner_ ^ distance);
    if (given.size > 0) {
      builder_.send(peer, part_of(partial_, given));
    }
    if (kept.size > 0) {
      absorb(peer, kept, !builder_.problem().commutative);
    }
    rounds.push_back({peer, kept, given, ((corner_ ^ corner_of(root_)) & distance) != 0});
  }
  bring_home(kept);
  std::ranges::reverse(rounds);
  return rounds;
}

void Hypercube::unfold() {
  if (!has_partner() || home_.size == 0) {
    return;
  }
  if (sits_out()) {
    builder_.receive(builder_.rank() ^ 1, home_);
  } else {
    builder_.send(builder_.rank() ^ 1, home_);
  }
}

// The bytes of `whole` that correspond to a share of home_.
Range Hypercube::part_of(Range whole, Range share) const {
  return whole.slice(share.offset - home_.offset, share.size);
}

// A combine overwrites its right operand, so the partial result moves if the peer's data stands
// there. Where the order is free, it is chosen so that the result gets home and stays.
void Hypercube::absorb(Rank peer, Range share, bool in_rank_order) {
  const bool peer_is_left = in_rank_order ? peer < builder_.rank() : partial_ == home_;
  if (peer_is_left && partial_.buffer == Buffer::input) {
    bring_home(share);
  }
  if (partial_ == home_ && spare_.size == 0) {
    spare_ = builder_.scratch(home_.size);
  }
  const Range arrival = partial_ == home_ ? spare_ : home_;
  builder_.receive(peer, part_of(arrival, share));
  if (peer_is_left) {
    builder_.combine(part_of(arrival, share), part_of(partial_, share));
  } else {
    builder_.combine(part_of(partial_, share), part_of(arrival, share));
    partial_ = arrival;
  }
}

void Hypercube::bring_home(Range share) {
  if (partial_ != home_) {
    builder_.copy(part_of(partial_, share), share);
    partial_ = home_;
  }
}

}  // namespace collbench
