#include "collectives/runtime/shm/rounds.hpp"

#include <bit>
#include <cmath>

namespace collbench {
namespace {

constexpr Bytes min_chunk = 4 * KiB;
constexpr Bytes max_chunk = 32 * KiB;

int lanes_of(const Problem& problem) {
  return problem.spec().input == Input::one_block ? 1 : std::max(1, problem.ranks - 1);
}

Bytes unit_of(const Problem& problem) {
  return combines(problem.collective) ? problem.element_size : 1;
}

// Some ranks only give and others only take, so these idle during the first chunk.
bool is_one_way(const Problem& problem) {
  return has_root(problem.collective) || problem.spec().sources != Sources::all;
}

// The idle time grows with the chunk and the cache misses on flags with their number. As in any
// pipeline, the best chunk grows with the square root of the size.
Bytes wanted_chunk(const Problem& problem) {
  if (!is_one_way(problem)) {
    return max_chunk;
  }
  // What can be copied in the time that a chunk's flag and start cost.
  constexpr double chunk_cost = 2 * KiB;
  const double best = std::sqrt(chunk_cost * static_cast<double>(problem.largest_share()));
  const auto power_of_two = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(best)));
  return std::clamp(power_of_two, min_chunk, max_chunk);
}

Bytes chunk_of(const Problem& problem) {
  const Bytes chunk = std::min(wanted_chunk(problem), ShmRing::max_message / lanes_of(problem));
  return std::max(unit_of(problem), chunk - chunk % unit_of(problem));
}

}  // namespace

bool Rounds::can_carry(const Problem& problem) {
  return lanes_of(problem) * unit_of(problem) <= ShmRing::max_message;
}

Rounds::Rounds(const Problem& problem, const RankBlocks& blocks, ShmRing& ring)
    : ring_{ring},
      rank_{ring.rank()},
      lanes_{lanes_of(problem)},
      longest_{problem.largest_share()},
      chunk_{chunk_of(problem)},
      given_{blocks.sent} {
  if (!given_.empty()) {
    given_.resize(lanes_);
    // A rank that only gives is done before its readers, so it has time to prepare for more.
    reclaimed_ = std::min(lanes_ * longest_, blocks.received.empty() ? 16 * KiB : 2 * KiB);
  }
}

}  // namespace collbench
