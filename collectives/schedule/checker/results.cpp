#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "collectives/schedule/checker/memory.hpp"

namespace collbench::checker {
namespace {

// Empty if the inputs are those of the sources, each once and, where it matters, in order.
std::string reduction_complaint(const Problem& problem, RankRange sources,
                                const std::vector<Rank>& inputs) {
  std::vector<bool> seen(problem.ranks);
  for (const Rank input : inputs) {
    if (seen[input] || !sources.contains(input)) {
      return fmt::format("with rank {}'s contribution{}", input, seen[input] ? " twice" : "");
    }
    seen[input] = true;
  }
  const auto end = seen.begin() + sources.end;
  if (const auto missing = std::find(seen.begin() + sources.first, end, false); missing != end) {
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
    for (const ExpectedBlock& block : problem_.expected_blocks(rank)) {
      if (combines(problem_.collective)) {
        expect_reduction(rank, block);
      } else {
        expect_copy(rank, block.place, block.sources.first, block.origin);
      }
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

  void expect_reduction(Rank rank, const ExpectedBlock& block) {
    const auto& [place, sources, origin] = block;
    const bool rank_0_has_it_too =
        problem_.sources_of(0) == sources && problem_.spec().input == Input::one_block;
    for (const Piece& piece : written_pieces(rank, place)) {
      if (piece.origin != origin + piece.place.offset - place.offset) {
        throw fault(rank, piece, fmt::format("with data from offset {}", piece.origin));
      }
      if (RankRange& checked = checked_terms_[piece.term]; checked != sources) {
        checked = sources;
        // One input too many is enough to show a repeat.
        const std::vector<Rank> inputs = memory_.inputs_of(piece.term, problem_.ranks + 1);
        if (const auto text = reduction_complaint(problem_, sources, inputs); !text.empty()) {
          throw fault(rank, piece, text);
        }
      }
      if (piece.place.size % problem_.element_size != 0) {
        throw fault(rank, piece, "with part of an element, whose rest was combined differently");
      }
      if (rank_0_has_it_too && rank > 0) {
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
  // With the sources that each was found to hold.
  std::unordered_map<Term, RankRange> checked_terms_;
};

}  // namespace

void check_results(const Problem& problem, const std::vector<Schedule>& schedules, Memory& memory) {
  Results results{problem, schedules, memory};
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    results.check(rank);
  }
}

}  // namespace collbench::checker
