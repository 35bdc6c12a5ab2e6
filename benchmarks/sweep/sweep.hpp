#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/patterns/arrival.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "benchmarks/sweep/options.hpp"
#include "benchmarks/sweep/split.hpp"
#include "collectives/model/groups.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/results/row.hpp"
#include "harness/validation/reduction.hpp"

namespace collbench {

// The cases that differ only in their variant, and so compete.
struct Cell {
  Collective collective = Collective::bcast;
  Bytes size = 0;
  // Indices into the sweep's lists.
  std::size_t pattern = 0;
  std::size_t speeds = 0;
  std::size_t arrival = 0;
  CallMode mode = CallMode::blocking;
  std::vector<const Variant*> variants;
};

// Every case of a run, the same on all ranks. Only rank 0 reads files, so they need not be on
// every node.
class Sweep {
 public:
  // Collective. Throws InputError on all ranks.
  Sweep(const SweepOptions& options, const Communicator& ranks)
      : Sweep{options, ranks.size(), &ranks} {}
  // For one process that plans for so many ranks. Nothing is collective then, and no MPI is needed.
  Sweep(const SweepOptions& options, int ranks) : Sweep{options, ranks, nullptr} {}
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  const std::vector<Cell>& cells() const { return cells_; }
  // As Google Benchmark lists them, cell by cell: "bcast/binomial/256K".
  std::vector<std::string> case_names() const;
  // Keeps just the cases at these rising indices, where its own count from `first`. Returns the
  // index after its last.
  std::size_t keep(const std::vector<std::size_t>& cases, std::size_t first = 0);

  // "alltoallv 128K hotspot", naming what varies.
  std::string title(const Cell& cell) const;
  // `common` with the columns that the cell and the variant determine.
  CaseKey key(const Cell& cell, const Variant& variant, CaseKey common) const;
  // Both are collective, and give all counts. The problem is that of one group.
  Problem problem(const Cell& cell, Rank root, std::size_t group = 0) const;
  std::vector<Group> groups(const Cell& cell, Rank root) const;

  std::vector<Rank> roots(const Cell& cell) const;
  // Empty if the ranks are not throttled.
  const std::vector<double>& speeds(const Cell& cell) const { return speeds_[cell.speeds]; }
  const Arrival& arrival(const Cell& cell) const { return arrivals_[cell.arrival]; }
  // On rank 0 only.
  const Pattern& pattern(const Cell& cell, std::size_t group = 0) const {
    return patterns_[cell.pattern].at(split_.size_of(group));
  }
  int ranks() const { return ranks_; }
  const Split& split() const { return split_; }
  const Reduction& reduction() const { return reduction_; }

 private:
  struct PatternFacts {
    std::string name;
    std::optional<Bytes> own_size;
  };

  Sweep(const SweepOptions& options, int ranks, const Communicator* peers);

  void on_first_rank(const std::function<void()>& work) const;
  template <class List>
  List from_first_rank(List list) const {
    return peers_ != nullptr ? peers_->broadcast_list(std::move(list)) : list;
  }

  void read_roots(const SweepOptions& options);
  std::vector<CallMode> read_modes(const SweepOptions& options) const;
  void read_speeds(const SweepOptions& options);
  void read_patterns(const SweepOptions& options);
  void read_arrivals(const SweepOptions& options);
  void add_cells(Cell shape, const std::string& sizes);
  std::vector<std::string> traits(const Cell& cell) const;

  int ranks_;
  // Null for a process that plans alone.
  const Communicator* peers_;
  bool names_ranks_;
  bool names_patterns_;
  Reduction reduction_;
  Split split_;
  std::vector<Variant> variants_;
  std::vector<Rank> roots_;
  std::string root_name_;
  std::vector<std::vector<double>> speeds_;
  // On rank 0 only. Each for every size of group.
  std::vector<std::map<int, Pattern>> patterns_;
  std::vector<PatternFacts> pattern_facts_;
  std::vector<Arrival> arrivals_;
  std::vector<Cell> cells_;
};

}  // namespace collbench
