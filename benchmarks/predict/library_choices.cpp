#include "benchmarks/predict/library_choices.hpp"

#include <mpi.h>

#include <algorithm>
#include <climits>

namespace collbench {
namespace {

#if OMPI_MAJOR_VERSION == 5 || (OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION >= 1)
constexpr int max_known_ranks = 63;
#else
constexpr int max_known_ranks = 0;
#endif

// Unlike ours, it copies the rank's own block before it posts anything. An alltoallv goes in rank
// order. An alltoall receives from the next rank on, and sends from the previous rank back.
Plan open_mpi_linear(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const auto peer_at = [&](int place, int direction) {
      return problem.collective == Collective::alltoallv
                 ? place
                 : (rank + direction * place + problem.ranks) % problem.ranks;
    };
    builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
    for (int place = 0; place < problem.ranks; ++place) {
      const Rank from = peer_at(place, 1);
      if (const Range block = problem.received_block(from, rank); from != rank && block.size > 0) {
        builder.receive(from, block);
      }
    }
    for (int place = 0; place < problem.ranks; ++place) {
      const Rank to = peer_at(place, -1);
      if (const Range block = problem.sent_block(rank, to); to != rank && block.size > 0) {
        builder.send(to, block);
      }
    }
  }};
}

struct KnownChoice {
  Collective collective;
  const char* variant;
  int min_ranks = 0;
  int ranks_below = INT_MAX;
  Bytes min_bytes = 0;
  Bytes bytes_below = INT64_MAX;
  // Where Open MPI orders its steps in another way than our variant.
  Planner planner = nullptr;
};

// The first row that holds counts. Reductions must be commutative.
constexpr KnownChoice open_mpi_choices[] = {
    {Collective::alltoallv, "pairwise", 0, 4},
    {.collective = Collective::alltoallv, .variant = "linear", .planner = open_mpi_linear},
    {Collective::alltoall, "pairwise", 0, 8, 512 * KiB, MiB},
    {Collective::alltoall, "bruck", 16, INT_MAX, 0, 512},
    {.collective = Collective::alltoall, .variant = "linear", .planner = open_mpi_linear},
    {Collective::reduce, "binary", 4, 32, 0, 4 * KiB}};

}  // namespace

std::optional<Variant> known_library_choice(const Problem& problem) {
  const auto* const known = std::ranges::find_if(open_mpi_choices, [&](const KnownChoice& row) {
    return row.collective == problem.collective && problem.ranks >= row.min_ranks &&
           problem.ranks < row.ranks_below && problem.bytes >= row.min_bytes &&
           problem.bytes < row.bytes_below;
  });
  if (known == std::end(open_mpi_choices) || problem.ranks > max_known_ranks ||
      !problem.commutative) {
    return std::nullopt;
  }
  Variant variant = find_variant(problem.collective, known->variant);
  if (known->planner != nullptr) {
    variant.family = "Open MPI's " + variant.family;
    variant.planner = known->planner;
  }
  return variant;
}

}  // namespace collbench
