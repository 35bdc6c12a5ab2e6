#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "collectives/schedule/checker_memory.hpp"

namespace collbench::checker {
namespace {

// Empty if the inputs are those of all ranks, each once and, where it matters, in order.
std::string reduction_complaint(const Problem& problem, const std::vector<Rank>& inputs) {
  std::vector<bool> seen(problem.ranks);
  for (const Rank input : inputs) {
    if (seen[input]) {
      return fmt::format("with rank {}'s contribution twice", input);
    }
    seen[input] = true;
  }
  if (const auto missing = std::find(seen.begin(), seen.end(), false); missing != seen.end()) {
    return fmt::format("without rank {}'s contribution", missing - seen.begin());
  }
  const auto early = std::ranges::adjacent_find(inputs, std::greater{});
  if (!problem.commutative && early != inputs.end()) {
    return fmt::format("with rank {} before rank {}, but the operation is not commutative",
                       early[0], early[1]);
  }
  return "";
}

class Results {
 public:
  Results(const Problem& problem, const std::vector<Schedule>& schedules, Memory& memory)
      : problem_{problem}, schedules_{schedules}, memory_{memory} {}

  void check(Rank rank) {
    const Range output = problem_.whole_output(rank);
    switch (problem_.collective) {
      using enum Collective;
      case reduce:
      case allreduce:
        return expect_reduction(rank, output);
      case gatherv:
      case alltoallv:
        for (const auto [from, offset, size] : problem_.traffic->received_by(rank)) {
          expect_copy(rank, output.slice(offset, size), from,
                      problem_.sent_block(from, rank).offset);
        }
        return;
      case bcast:
      case pingpong:
      case overlap:
        return expect_copy(rank, output, problem_.root, 0);
      case scatter:
        return expect_copy(rank, output, problem_.root, rank * problem_.bytes);
      case gather:
      case allgather:
      case alltoall:
        for (Rank from = 0; from < problem_.ranks && output.size > 0; ++from) {
          expect_copy(rank, problem_.received_block(from, rank), from,
                      problem_.collective == alltoall ? rank * problem_.bytes : 0);
        }
        return;
      case barrier:
        return;
    }
  }

 private:
  Fault fault(Rank rank, const Piece& piece, const std::string& state) const {
    const std::string complaint = fmt::format("leaves {} {}", describe(piece.place), state);
    return piece.writer == no_step ? Fault{fmt::format("rank {} {}", rank, complaint)}
                                   : fault_at(rank, schedules_[rank], piece.writer, complaint);
  }

  std::vector<Piece> written_pieces(Rank rank, Range place) {
    std::vector<Piece> pieces = memory_.pieces(rank, place);
    if (const auto gap = std::ranges::find(pieces, no_term, &Piece::term); gap != pieces.end()) {
      throw fault(rank, *gap, "unwritten");
    }
    return pieces;
  }

  void expect_copy(Rank rank, Range place, Rank from, Bytes origin) {
    for (const Piece& piece : written_pieces(rank, place)) {
      const Bytes wanted = origin + piece.place.offset - place.offset;
      if (piece.term != from || piece.origin != wanted) {
        throw fault(rank, piece,
                    fmt::format("with rank {}'s data from offset {}, not rank {}'s from offset {}",
                                piece.term, piece.origin, from, wanted));
      }
    }
  }

  void expect_reduction(Rank rank, Range output) {
    for (const Piece& piece : written_pieces(rank, output)) {
      if (piece.origin != piece.place.offset) {
        throw fault(rank, piece, fmt::format("with data from offset {}", piece.origin));
      }
      if (complete_terms_.insert(piece.term).second) {
        // One input too many is enough to show a repeat.
        const std::vector<Rank> inputs = memory_.inputs_of(piece.term, problem_.ranks + 1);
        if (const std::string text = reduction_complaint(problem_, inputs); !text.empty()) {
          throw fault(rank, piece, text);
        }
      }
      if (piece.place.size % problem_.element_size != 0) {
        throw fault(rank, piece, "with part of an element, whose rest was combined differently");
      }
      if (problem_.collective == Collective::allreduce && rank > 0) {
        expect_same_as_rank_0(rank, piece);
      }
    }
  }

  void expect_same_as_rank_0(Rank rank, const Piece& piece) {
    for (const Piece& theirs : memory_.pieces(0, piece.place)) {
      if (theirs.term != piece.term) {
        throw fault(rank, {theirs.place, piece.term, theirs.origin, piece.writer},
                    "combined in another order than on rank 0, so the bits may differ");
      }
    }
  }

  const Problem& problem_;
  const std::vector<Schedule>& schedules_;
  Memory& memory_;
  std::unordered_set<Term> complete_terms_;
};

}  // namespace

void check_results(const Problem& problem, const std::vector<Schedule>& schedules, Memory& memory) {
  Results results{problem, schedules, memory};
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    results.check(rank);
  }
}

}  // namespace collbench::checker
