#include "collectives/algorithms/registry.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {

AlgorithmTable bcast_algorithms();
AlgorithmTable gather_algorithms();
AlgorithmTable gatherv_algorithms();
AlgorithmTable reduce_algorithms();
AlgorithmTable allreduce_algorithms();
AlgorithmTable alltoallv_algorithms();
AlgorithmTable barrier_algorithms();
AlgorithmTable scatter_algorithms();
AlgorithmTable allgather_algorithms();
AlgorithmTable alltoall_algorithms();
AlgorithmTable pingpong_algorithms();
AlgorithmTable overlap_algorithms();
AlgorithmTable scan_algorithms();
AlgorithmTable scatterv_algorithms();
AlgorithmTable alltoallw_algorithms();
AlgorithmTable reduce_scatter_algorithms();
AlgorithmTable neighbor_algorithms();
AlgorithmTable bandwidth_algorithms();

namespace {

struct TableMaker {
  Collective collective;
  AlgorithmTable (*make)();
};

constexpr auto table_makers = std::to_array<TableMaker>({
    {Collective::bcast, bcast_algorithms},
    {Collective::gather, gather_algorithms},
    {Collective::gatherv, gatherv_algorithms},
    {Collective::reduce, reduce_algorithms},
    {Collective::allreduce, allreduce_algorithms},
    {Collective::alltoallv, alltoallv_algorithms},
    {Collective::barrier, barrier_algorithms},
    {Collective::scatter, scatter_algorithms},
    {Collective::allgather, allgather_algorithms},
    {Collective::alltoall, alltoall_algorithms},
    {Collective::pingpong, pingpong_algorithms},
    {Collective::overlap, overlap_algorithms},
    {Collective::scan, scan_algorithms},
    {Collective::exscan, scan_algorithms},
    {Collective::scatterv, scatterv_algorithms},
    {Collective::allgatherv, allgather_algorithms},
    {Collective::alltoallw, alltoallw_algorithms},
    {Collective::reduce_scatter, reduce_scatter_algorithms},
    {Collective::reduce_scatter_block, reduce_scatter_algorithms},
    {Collective::neighbor_allgather, neighbor_algorithms},
    {Collective::neighbor_allgatherv, neighbor_algorithms},
    {Collective::neighbor_alltoall, neighbor_algorithms},
    {Collective::neighbor_alltoallv, neighbor_algorithms},
    {Collective::neighbor_alltoallw, neighbor_algorithms},
    {Collective::bandwidth, bandwidth_algorithms},
    {Collective::bibandwidth, bandwidth_algorithms},
});
static_assert(has_row_for_each_collective(table_makers));

}  // namespace

std::string name_of(VariantKind kind) {
  constexpr std::array in_enum_order{"library",     "library-forced", "textbook",
                                     "speed-aware", "shared-memory",  "automatic"};
  return in_enum_order.at(static_cast<std::size_t>(kind));
}

Algorithm textbook(std::string name, std::string description, Planner planner, Parameters defaults,
                   Needs needs) {
  return {std::move(name), std::move(description), planner, defaults, VariantKind::textbook, needs};
}

Algorithm speed_aware(std::string name, std::string description, Planner planner,
                      Parameters defaults, Needs needs) {
  return {std::move(name), std::move(description),   planner,
          defaults,        VariantKind::speed_aware, needs};
}

const AlgorithmTable& algorithm_table(Collective collective) {
  static const ByCollective<AlgorithmTable> tables = [] {
    ByCollective<AlgorithmTable> made;
    for (const auto& [owner, make] : table_makers) {
      made[owner] = make();
      for (Algorithm& algorithm : made[owner].algorithms) {
        algorithm.collective = owner;
        algorithm.needs.all_counts &= has_traffic(owner);
      }
    }
    return made;
  }();
  return tables[collective];
}

const std::vector<Algorithm>& algorithms() {
  static const std::vector<Algorithm> all = [] {
    std::vector<Algorithm> joined;
    for (const Collective collective : all_collectives()) {
      std::ranges::copy(algorithm_table(collective).algorithms, std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

const Algorithm& find_algorithm(Collective collective, std::string_view name) {
  std::vector<std::string> known;
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective != collective) {
      continue;
    }
    if (algorithm.name == name) {
      return algorithm;
    }
    known.push_back(algorithm.name);
  }
  throw InputError(unknown_name(name_of(collective) + " variant", name, known));
}

}  // namespace collbench
