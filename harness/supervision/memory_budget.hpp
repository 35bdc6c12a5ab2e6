#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/algorithms/parameters.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// What a case takes on one rank.
struct MemoryNeed {
  // The cell's buffers, and what a call holds only while it runs: its cases share this.
  Bytes common = 0;
  // A schedule and its scratch space, which stay for the whole cell.
  Bytes own = 0;
};

MemoryNeed need_of_buffers(const Problem& problem, Rank rank);
// `schedule` is null for a variant that is none.
MemoryNeed need_of_case(const Problem& problem, const Parameters& parameters, Rank rank,
                        const Schedule* schedule);

// What a sweep may take of this machine, or of its batch job's share, if the user does not say.
Bytes default_memory_limit();

// The memory of one cell, node by node. It calls no MPI, so ranks that enter the same agree.
class MemoryBudget {
 public:
  // `node_of` has an entry for each rank, and `limits` for each node.
  MemoryBudget(std::vector<int> node_of, std::vector<Bytes> limits);

  // Enters a case's need on every rank. Throws Unsupported instead if a node would overflow.
  void admit(const std::vector<MemoryNeed>& needs);

  // On the fullest node: what has been admitted, and what a case would take by itself.
  Bytes peak() const { return peak_of(taken_); }
  Bytes peak_of(const std::vector<MemoryNeed>& needs) const;

 private:
  std::vector<Bytes> by_node(const std::vector<MemoryNeed>& needs) const;

  std::vector<int> node_of_;
  std::vector<Bytes> limits_;
  std::vector<MemoryNeed> taken_;
};

// For people: "1.25 GiB".
std::string format_memory(Bytes size);

}  // namespace collbench
