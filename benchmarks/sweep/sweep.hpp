#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/patterns/arrival.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "benchmarks/sweep/options.hpp"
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
  // Collective; with all counts.
  Problem problem(const Cell& cell, Rank root) const;

  std::vector<Rank> roots(const Cell& cell) const;
  // Empty if the ranks are not throttled.
  const std::vector<double>& speeds(const Cell& cell) const { return speeds_[cell.speeds]; }
  const Arrival& arrival(const Cell& cell) const { return arrivals_[cell.arrival]; }
  // On rank 0 only.
  const Pattern& pattern(const Cell& cell) const { return patterns_[cell.pattern]; }
  int ranks() const { return ranks_; }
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
  std::vector<Variant> variants_;
  std::vector<Rank> roots_;
  std::string root_name_;
  std::vector<std::vector<double>> speeds_;
  // On rank 0 only.
  std::vector<Pattern> patterns_;
  std::vector<PatternFacts> pattern_facts_;
  std::vector<Arrival> arrivals_;
  std::vector<Cell> cells_;
};

}  // namespace collbench
