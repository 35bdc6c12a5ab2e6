#include "collectives/runtime/shm/within_node.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/shm/rounds.hpp"

namespace collbench {
namespace {

// Below this, a system call and a second hop cost more than the copy that they save.
constexpr Bytes min_single_copy = 64 * KiB;
// In a bcast or a gather the ring's two copies fall to different ranks, and so overlap. It then
// wins for as long as the blocks fit in the cores' own caches.
constexpr Bytes min_rooted_single_copy = 512 * KiB;

// A block with several readers enters the ring only once, whereas the kernel would pin its pages
// for each. In place, a block for a peer would be overwritten before that peer had read it.
bool suits_single_copy(const Problem& problem) {
  const CollectiveSpec& spec = problem.spec();
  const bool has_one_reader = problem.ranks == 2 || spec.receivers == Receivers::root;
  const bool suits = spec.input == Input::one_block
                         ? has_one_reader
                         : !problem.in_place || spec.in_place != InPlace::optional;
  const bool copies_overlap = spec.input == Input::one_block && has_root(problem.collective);
  return suits && problem.ranks > 1 &&
         problem.largest_share() >= (copies_overlap ? min_rooted_single_copy : min_single_copy);
}

// On some processors the kernel copies so slowly that two copies of ours take half the time. Only
// the time depends on the answer, never a result.
bool is_kernel_slow(NodeMemory& memory) {
  constexpr int tries = 4;
  // Wide enough that noise does not take the single copy from a processor that gains by it.
  constexpr int slow_percent = 140;
  const Problem trial{Collective::alltoall, memory.ring.ranks(), 0, min_single_copy};
  const std::vector<std::byte> input(trial.input_size(0));
  std::vector<std::byte> output(input.size());
  const auto best_time = [&](Runnable& exchange) {
    Time best = Time::max();
    for (int i = 0; i < tries; ++i) {
      memory.ring.all(true);
      const Time start = now();
      exchange.run({input.data(), output.data()});
      best = std::min(best, now() - start);
    }
    return best;
  };
  const Time by_ring = best_time(*ring_copy(trial, memory.ring));
  const Time by_kernel = best_time(*single_copy(trial, memory.ring, *memory.peers));
  return memory.ring.all(by_kernel * 100 > by_ring * slow_percent);
}

bool has_fast_single_copy(NodeMemory& memory) {
  if (!memory.peers && memory.peers.emplace(memory.ring).is_usable() && is_kernel_slow(memory)) {
    memory.peers->give_up();
  }
  return memory.peers->is_usable();
}

}  // namespace

void require_small_elements(const Problem& problem) {
  if (!Rounds::can_carry(problem)) {
    throw Unsupported("an element is too large for the shared ring");
  }
}

Prepared prepare_within_node(const Problem& problem, NodeMemory& memory) {
  require_small_elements(problem);
  if (combines(problem.collective)) {
    return ring_reduction(problem, memory.ring);
  }
  if (suits_single_copy(problem) && has_fast_single_copy(memory)) {
    return {.runnable = single_copy(problem, memory.ring, *memory.peers), .detail = "single copy"};
  }
  return {.runnable = ring_copy(problem, memory.ring)};
}

}  // namespace collbench
