#include <bit>

#include "collectives/algorithms/bcast/planners.hpp"
#include "collectives/algorithms/flows/chunks.hpp"

namespace collbench {
namespace {

// Ranks are counted from the root here, and position p is given chunk p.
class ScatterAllgather {
 public:
  explicit ScatterAllgather(Builder& builder)
      : builder_{builder},
        ranks_{builder.problem().ranks},
        position_{(builder.rank() - builder.problem().root + ranks_) % ranks_},
        chunks_{builder.problem().bytes, ranks_} {}

  void scatter() {
    if (position_ > 0 && subtree_chunks(position_).size > 0) {
      builder_.receive(rank_at(position_ - span(position_)), subtree_chunks(position_));
    }
    StepId previous = no_step;
    for (int distance = span(position_) / 2; distance > 0; distance /= 2) {
      const int child = position_ + distance;
      if (child < ranks_ && subtree_chunks(child).size > 0) {
        previous = builder_.send(rank_at(child), subtree_chunks(child), {previous});
      }
    }
  }

  void allgather() {
    const int next = (position_ + 1) % ranks_;
    Window sends{1};
    Window receives{2};
    for (int round = 0; round + 1 < ranks_; ++round) {
      if (const Range out = missing(next, round); out.size > 0) {
        sends.add(builder_.send(rank_at(next), out, {sends.oldest()}));
      }
      if (const Range in = missing(position_, round); in.size > 0) {
        receives.add(builder_.receive(rank_at(position_ + ranks_ - 1), in, {receives.oldest()}));
      }
    }
  }

 private:
  Rank rank_at(int position) const { return (builder_.problem().root + position) % ranks_; }

  // How many positions the binomial subtree would hold if the ranks did not end.
  int span(int position) const {
    return position == 0 ? static_cast<int>(std::bit_ceil<unsigned>(ranks_)) : position & -position;
  }

  Range subtree_chunks(int top) const {
    return chunks_.of(builder_.output(), top, std::min(top + span(top), ranks_));
  }

  // What the ring brings to a position in this round: nothing if the scatter already did.
  Range missing(int position, int round) const {
    const int chunk = (position - 1 - round + ranks_) % ranks_;
    const bool held = chunk >= position && chunk < position + span(position);
    return held ? Range{} : chunks_.of(builder_.output(), chunk);
  }

  Builder& builder_;
  int ranks_;
  int position_;
  Chunks chunks_;
};

}  // namespace

// A binomial tree scatters one chunk to each rank, and the chunks then go round a ring. No rank
// sends more than twice the message, however many ranks there are.
//
//   position        0     1     2     3
//   scattered       abcd  b     cd    d
//   ring, round 1   abcd  ab    bcd   cd
//   ring, round 2   abcd  abd   abcd  bcd
//   ring, round 3   abcd  abcd  abcd  abcd
//
// Cost: (log P + P - 1) alpha + 2 (P - 1) / P m beta.
// Limits: its P rounds pay only for long messages, and the slowest link sets the ring's pace.
Plan scatter_allgather_bcast(const Request& /*request*/) {
  return {[](Builder& builder) {
    ScatterAllgather phases{builder};
    phases.scatter();
    phases.allgather();
  }};
}

}  // namespace collbench
