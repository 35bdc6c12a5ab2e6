#include "benchmarks/run/warnings.hpp"

#include <sched.h>

#include <algorithm>

namespace collbench {
namespace {

// What one core moves through the lab's TCP stacks and switch, summed over all flows.
constexpr double lab_mbit_per_core = 1000;
// Under this, the scheduler and the links' burst allowance set the time in the lab.
constexpr double shortest_lab_call_us = 5000;

// At least so much crosses the links, whatever the algorithm.
Bytes min_traffic(const Problem& problem, int nodes) {
  if (is_point_to_point(problem.collective)) {
    return problem.bytes;
  }
  if (has_traffic(problem.collective)) {
    Bytes total = 0;
    for (const auto& [from, to, size] : problem.traffic->transfers()) {
      total += from == to ? 0 : size;
    }
    return total * nodes / problem.ranks;
  }
  const CollectiveSpec& spec = problem.spec();
  if (has_shares(problem.collective) ||
      (combines(problem.collective) && spec.input == Input::block_per_receiver)) {
    return problem.share_offset(problem.ranks) * (nodes - 1);
  }
  const Bytes to_all_nodes = spec.passes * problem.bytes * (nodes - 1);
  if (combines(problem.collective)) {
    return to_all_nodes;
  }
  const Bytes sources = spec.sources == Sources::root ? 1 : problem.ranks;
  const Bytes receivers = spec.receivers == Receivers::root ? 1 : problem.ranks;
  // A block for all enters each other node once. Of blocks for one rank, a node's share stays home.
  const bool is_for_all = spec.input == Input::one_block && receivers > 1;
  return is_for_all ? sources * to_all_nodes : sources * receivers * (to_all_nodes / nodes);
}

int usable_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

}  // namespace

std::vector<std::string> launch_warnings(const Launch& launch,
                                         const std::optional<Testbed>& testbed) {
  std::vector<std::string> warnings;
  if (launch.oversubscribed) {
    warnings.emplace_back(
        testbed ? "the lab's nodes share this machine's cores: only times set by the links count"
                : "more ranks than cores: times include waiting for a core");
  }
  for (const auto& [variable, value] : launch.mpi_settings) {
    if (variable.starts_with("OMPI_MCA_coll_tuned_") && variable.ends_with("_algorithm") &&
        value != "0" && value != "ignore") {
      warnings.push_back(variable + " is set, so `native` is not the library's own choice there");
    }
  }
  if (launch.hosts.size() == 1) {
    warnings.emplace_back("only one rank, so nothing is sent: start collbench with mpirun -np N");
  }
  return warnings;
}

std::vector<std::string> cell_warnings(const CellResult& result) {
  std::vector<std::string> warnings;
  const Row& first = result.rows[0];
  if (first.key.source == "lab" && first.bound_us) {
    double bits = 0;
    for (const Group& group : result.groups) {
      const int nodes = std::min(first.key.nodes, group.problem.ranks);
      bits += 8 * static_cast<double>(min_traffic(group.problem, nodes));
    }
    if (*first.bound_us < shortest_lab_call_us) {
      warnings.emplace_back(
          "some cells are too short for the lab: the scheduler and the links' burst allowance set "
          "their times; use larger messages or `collbench sim`");
    } else if (bits / *first.bound_us > lab_mbit_per_core * usable_cores()) {
      warnings.emplace_back(
          "some cells move more than this machine's cores can carry: the CPU sets their times, not "
          "the links; use slower links or fewer nodes");
    }
  }
  if (result.is_bound_withheld) {
    warnings.emplace_back(no_tree_warning);
  }
  const auto is_mostly_late = [](const Row& row) {
    return row.samples && *row.late_starts > *row.samples / 2;
  };
  if (std::ranges::any_of(result.rows, is_mostly_late)) {
    warnings.emplace_back("in some cases most starts were late: see the column late_starts");
  }
  return warnings;
}

}  // namespace collbench
