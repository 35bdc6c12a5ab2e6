#pragma once

#include <array>
#include <unordered_map>

#include "collectives/schedule/checker/stages.hpp"

namespace collbench::checker {

// What a byte holds: below the rank count, that rank's input; above, two terms combined.
// Equal terms were combined in the same way, and so have the same bits.
using Term = int;
inline constexpr Term no_term = -1;

// Bytes that hold one term, made of the inputs' bytes from `origin` on.
struct Piece {
  Range place;
  Term term;
  Bytes origin;
  // The step that wrote the first of them.
  StepId writer;
};

// Every rank's buffers, holding terms in place of data.
class Memory {
 public:
  Memory(const Problem& problem, const std::vector<Schedule>& schedules, Budget& budget);

  // A message or, within one rank, a copy.
  void move(Rank from, StepId reader, Rank to, StepId writer);
  void combine(Rank rank, StepId id);

  // As few pieces as cover the range.
  std::vector<Piece> pieces(Rank rank, Range range);
  // The first `limit` inputs in a term, from left to right.
  std::vector<Rank> inputs_of(Term term, int limit) const;

 private:
  struct Content {
    Term term = no_term;
    // Origin minus offset, which stays the same wherever a stretch is cut.
    Bytes shift = 0;
    StepId writer = no_step;
  };

  ByteMap<Content>& buffer(Rank rank, Range range);
  std::vector<Piece> read(Rank rank, StepId id, Range range);
  void write(Rank rank, const Piece& piece);
  Term combined(Term left, Term right);

  const Problem& problem_;
  const std::vector<Schedule>& schedules_;
  Budget& budget_;
  std::vector<std::array<ByteMap<Content>, 3>> buffers_;
  std::vector<std::pair<Term, Term>> operands_;
  std::unordered_map<std::int64_t, Term> terms_;
};

// The last stage: every output holds what the collective promises.
void check_results(const Problem& problem, const std::vector<Schedule>& schedules, Memory& memory);

}  // namespace collbench::checker
