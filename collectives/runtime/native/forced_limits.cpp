// Where one of the MPI library's algorithms would fail, or silently give way to another.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/forced.hpp"

namespace collbench {
namespace {

// Below so many elements, Open MPI silently runs another algorithm. A bcast's elements are bytes.
std::int64_t min_elements(const ForcedAlgorithm& algorithm, Bytes segment, const Problem& problem) {
  if (algorithm.name == "split_binary_tree") {
    return 2 * std::max(segment, Bytes{1});
  }
  if (algorithm.name == "segmented_ring") {
    // Open MPI rounds to the nearest element, and a half down.
    return problem.ranks * ((segment + (problem.element_size - 1) / 2) / problem.element_size);
  }
  if (algorithm.name == "rabenseifner") {
    return std::bit_floor<unsigned>(problem.ranks);
  }
  const bool is_cut_by_rank =
      algorithm.name.starts_with("scatter_allgather") ||
      (algorithm.name == "ring" && algorithm.collective == Collective::allreduce);
  return is_cut_by_rank ? problem.ranks : 0;
}

void require_no_fallback(const ForcedAlgorithm& algorithm, Bytes segment, const Problem& problem) {
  if (algorithm.collective == Collective::allgather ||
      algorithm.collective == Collective::allgatherv) {
    if (algorithm.name == "recursive_doubling" && !std::has_single_bit<unsigned>(problem.ranks)) {
      throw Unsupported("needs a rank count that is a power of two");
    }
    if (algorithm.name == "neighbor" && problem.ranks % 2 != 0) {
      throw Unsupported("needs an even rank count");
    }
  }
  if (algorithm.name == "segmented_ring" && segment < problem.element_size) {
    throw Unsupported("needs a segment size, or Open MPI runs the plain ring");
  }
  const Bytes element_size = combines(algorithm.collective) ? problem.element_size : 1;
  if (const Bytes least = min_elements(algorithm, segment, problem) * element_size;
      problem.bytes < least) {
    throw Unsupported(
        fmt::format("needs at least {} bytes, or Open MPI runs another algorithm", least));
  }
}

void require_tuned_runs_it(const ForcedAlgorithm& algorithm, Bytes segment, const Problem& problem,
                           bool spans_nodes) {
  if (const std::string obstacle = obstacle_to_forcing(ompi_settings(), spans_nodes);
      !obstacle.empty()) {
    throw Unsupported(obstacle);
  }
  if (algorithm.needs_own_launch) {
    throw Unsupported(
        fmt::format("Open MPI takes it only at launch: mpirun --mca coll_tuned_{}_algorithm {}",
                    name_of(algorithm.collective), algorithm.id));
  }
  if (algorithm.name == "two_proc" && problem.ranks != 2) {
    throw Unsupported("needs exactly 2 ranks");
  }
  // Blocks go to Open MPI as bytes, and where it forwards several it adds them up in an int.
  const bool has_block_per_rank =
      !has_traffic(algorithm.collective) &&
      std::max(problem.input_size(problem.root), problem.output_size(problem.root)) > problem.bytes;
  if (has_block_per_rank && problem.share_offset(problem.ranks) > INT_MAX) {
    throw Unsupported("the blocks together are too large for MPI's int");
  }
  require_no_fallback(algorithm, segment, problem);
}

void require_component_runs(const ForcedAlgorithm& component, int nodes) {
  if (!takes_component_hint(ompi_settings())) {
    throw Unsupported("needs Open MPI 5.0.4 or later");
  }
  if (component.needs_own_launch) {
    throw Unsupported(fmt::format(
        "Open MPI enables it only at launch: mpirun --mca coll_{}_enable 1", component.name));
  }
  if (component.is_among({"sm", "xhc"}) && nodes > 1) {
    throw Unsupported("needs all ranks on one node");
  }
}

void require_mpich_runs_it(const ForcedAlgorithm& algorithm, const Problem& problem) {
  const bool doubles =
      algorithm.is_among({"scatter_recursive_doubling_allgather", "noncommutative"}) ||
      (algorithm.name == "recursive_doubling" && !combines(problem.collective));
  if (doubles && !std::has_single_bit<unsigned>(problem.ranks)) {
    throw Unsupported("needs a rank count that is a power of two");
  }
  if (algorithm.name == "noncommutative" && problem.shares &&
      problem.largest_share() * problem.ranks != problem.share_offset(problem.ranks)) {
    throw Unsupported("needs equal blocks");
  }
  const bool exchanges = problem.collective == Collective::alltoall ||
                         problem.collective == Collective::alltoallv ||
                         problem.collective == Collective::alltoallw;
  if (exchanges && problem.in_place) {
    throw Unsupported("does not work in place");
  }
  const Bytes least = std::bit_floor<unsigned>(problem.ranks) * problem.element_size;
  if (needs_predefined_operation(algorithm) && problem.bytes < least) {
    throw Unsupported(fmt::format("needs at least {} bytes", least));
  }
}

void require_several_like_nodes(const Platform& platform) {
  std::vector<int> sizes(platform.nodes());
  for (const RankSpeed& speed : platform.speeds) {
    ++sizes[speed.node];
  }
  if (sizes.size() == 1 || std::ranges::max(sizes) == 1) {
    throw Unsupported("needs several nodes with several ranks each");
  }
  if (std::ranges::min(sizes) != std::ranges::max(sizes)) {
    throw Unsupported("needs equally many ranks on each node");
  }
}

}  // namespace

bool keeps_rank_order(const ForcedAlgorithm& algorithm) {
  if (algorithm.origin == ForcedAlgorithm::Origin::mpich) {
    return algorithm.is_among({"binomial", "recursive_doubling", "noncommutative", "nb"});
  }
  return algorithm.is_among({"linear", "basic_linear", "in-order_binary", "nonoverlapping",
                             "non-overlapping", "recursive_doubling", "butterfly"});
}

bool suits_applications(const ForcedAlgorithm& algorithm) {
  return algorithm.origin != ForcedAlgorithm::Origin::ompi_component;
}

bool needs_predefined_operation(const ForcedAlgorithm& algorithm) {
  return algorithm.is_among({"reduce_scatter_gather", "reduce_scatter_allgather"});
}

bool needs_shared_and_separate_nodes(const ForcedAlgorithm& algorithm) {
  return algorithm.is_among({"smp", "han"});
}

void require_forcible(const ForcedAlgorithm& algorithm, Bytes segment, const Problem& problem,
                      const Platform& platform) {
  const int nodes = platform.nodes();
  if (algorithm.origin == ForcedAlgorithm::Origin::ompi_tuned) {
    require_tuned_runs_it(algorithm, segment, problem, nodes > 1);
  } else if (problem.ranks == 1) {
    throw Unsupported("needs at least 2 ranks");
  } else if (algorithm.origin == ForcedAlgorithm::Origin::ompi_component) {
    require_component_runs(algorithm, nodes);
  } else {
    require_mpich_runs_it(algorithm, problem);
  }
  if (needs_shared_and_separate_nodes(algorithm)) {
    require_several_like_nodes(platform);
  }
  // Forcing skips Open MPI's own check of this.
  if (!problem.commutative && !keeps_rank_order(algorithm)) {
    throw Unsupported("needs a commutative operation");
  }
}

}  // namespace collbench
