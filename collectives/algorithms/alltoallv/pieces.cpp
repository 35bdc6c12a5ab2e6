#include "collectives/algorithms/alltoallv/pieces.hpp"

#include <algorithm>
#include <deque>

namespace collbench {
namespace {

// How far a sender may run past a piece whose token is late. Every posted receive costs polling.
constexpr std::int64_t tokens_awaited = 16;

// Credit as a ring of bytes: a piece takes over the stretch that earlier pieces had, and so waits
// for just those. One slow sender then holds up only its own share of the credit.
class Credit {
 public:
  explicit Credit(Bytes size) : shares_{{no_step, size}} {}

  Builder::After take(Bytes size) {
    Builder::After holders;
    for (taken_ = 0; taken_ < size && !shares_.empty();) {
      Share& oldest = shares_.front();
      const Bytes part = std::min(size - taken_, oldest.size);
      holders.push_back(oldest.holder);
      taken_ += part;
      oldest.size -= part;
      if (oldest.size == 0) {
        shares_.pop_front();
      }
    }
    return holders;
  }

  // What was last taken comes back when this step is done.
  void lend_to(StepId step) {
    if (taken_ > 0) {
      shares_.push_back({step, taken_});
    }
  }

 private:
  struct Share {
    StepId holder;
    Bytes size;
  };

  std::deque<Share> shares_;
  Bytes taken_ = 0;
};

class Exchange {
 public:
  Exchange(Builder& builder, Bytes credit, Bytes send_credit)
      : builder_{builder},
        credit_{credit},
        send_credit_{send_credit},
        limits_sends_{send_credit > 0} {}

  void send(const Piece& piece) {
    if (piece.start > held_until_) {
      hold_ = builder_.hold_until(piece.start, {hold_});
      held_until_ = piece.start;
    }
    StepId token = no_step;
    if (piece.guarded) {
      token = builder_.receive_token(piece.to, {tokens_.oldest()});
      tokens_.add(token);
    }
    const Range block = builder_.problem().sent_block(piece.from, piece.to);
    const Range data = block.slice(piece.offset, piece.size);
    const bool is_limited = limits_sends_ && piece.guarded;
    Builder::After after = send_credit_.take(is_limited ? piece.size : 0);
    after.insert(after.end(), {piece.start > Time::zero() ? hold_ : no_step, token});
    // Its token was sent with its receive posted, so a synchronous send ends when it has arrived.
    send_credit_.lend_to(is_limited ? builder_.send_synchronously(piece.to, data, std::move(after))
                                    : builder_.send(piece.to, data, std::move(after)));
  }

  void receive(const Piece& piece) {
    const Range block = builder_.problem().received_block(piece.from, piece.to);
    const Range target = block.slice(piece.offset, piece.size);
    const Builder::After holders = credit_.take(piece.local ? 0 : piece.size);
    if (piece.guarded) {
      builder_.send_token(piece.from, holders);
    }
    credit_.lend_to(builder_.receive(piece.from, target, holders));
  }

 private:
  Builder& builder_;
  Credit credit_;
  Credit send_credit_;
  bool limits_sends_;
  Window tokens_{tokens_awaited};
  StepId hold_ = no_step;
  Time held_until_{};
};

}  // namespace

void exchange_pieces(Builder& builder, const std::vector<Piece>& pieces, Bytes credit,
                     Bytes send_credit) {
  Exchange exchange{builder, credit, send_credit};
  for (const Piece& piece : pieces) {
    if (piece.from == builder.rank()) {
      exchange.send(piece);
    } else {
      exchange.receive(piece);
    }
  }
  copy_own_block(builder);
}

std::vector<Transfer> own_blocks(const Builder& builder) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  std::vector<Transfer> blocks;
  for (Rank peer = 0; peer < problem.ranks; ++peer) {
    if (peer != rank) {
      blocks.push_back({rank, peer, problem.sent_block(rank, peer).size});
      blocks.push_back({peer, rank, problem.received_block(peer, rank).size});
    }
  }
  return blocks;
}

void copy_own_block(Builder& builder) {
  const Rank rank = builder.rank();
  const Problem& problem = builder.problem();
  if (problem.sources_of(rank).contains(rank)) {
    builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
  }
}

}  // namespace collbench
