#include "benchmarks/predict/library_choices.hpp"

#include <mpi.h>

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

// Null where it is not known.
const char* open_mpi_choice(const Problem& problem) {
  const int ranks = problem.ranks;
  switch (problem.collective) {
    case Collective::alltoallv:
      return ranks < 4 ? "pairwise" : "linear";
    case Collective::alltoall:
      if (ranks < 8 && problem.bytes >= 512 * KiB && problem.bytes < MiB) {
        return "pairwise";
      }
      return ranks >= 16 && problem.bytes < 512 ? "bruck" : "linear";
    case Collective::reduce:
      return problem.commutative && ranks >= 4 && ranks < 32 && problem.bytes < 4 * KiB ? "binary"
                                                                                        : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

std::optional<Variant> known_library_choice(const Problem& problem) {
  const char* const name = problem.ranks <= max_known_ranks ? open_mpi_choice(problem) : nullptr;
  if (name == nullptr) {
    return std::nullopt;
  }
  Variant variant = find_variant(problem.collective, name);
  if (variant.family == "linear") {
    variant.family = "Open MPI's linear";
    variant.planner = open_mpi_linear;
  }
  return variant;
}

}  // namespace collbench
