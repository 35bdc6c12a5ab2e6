#include "benchmarks/run/dry_run.hpp"

#include <fmt/core.h>

#include <deque>

#include "benchmarks/common/table.hpp"
#include "benchmarks/run/estimate.hpp"
#include "benchmarks/run/run_recorder.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "harness/results/google_benchmark.hpp"

namespace collbench {
namespace {

// The nodes for which the run is planned.
struct AssumedNodes {
  Platform platform;
  std::string origin;
};

AssumedNodes assume_nodes(const RunOptions& options, const RunEnvironment& here, int ranks) {
  if (const std::string& path = options.sweep.platform; !path.empty()) {
    const Platform given =
        read_platform(path, options.sweep.ranks.empty() ? std::optional{ranks} : std::nullopt);
    if (given.ranks() < ranks) {
      throw InputError(fmt::format("{} describes {} ranks, and --ranks asks for {}", path,
                                   given.ranks(), ranks));
    }
    return {given, "the speeds in " + path};
  }
  if (here.testbed() && here.testbed()->truth.ranks() == ranks) {
    return {here.testbed()->truth, "the cluster's links"};
  }
  // Further ranks are placed like those of the launch, on further nodes.
  Platform nominal = nominal_platform(ranks);
  const Placement& placement = here.placement();
  const int launched = static_cast<int>(placement.node_of.size());
  for (Rank rank = 0; rank < ranks; ++rank) {
    nominal.speeds[rank].node =
        rank / launched * placement.nodes() + placement.node_of[rank % launched];
  }
  return {nominal, "nominal speeds (--platform FILE gives yours)"};
}

MemoryBudget budget_on(const Platform& platform, std::optional<Bytes> limit, bool is_testbed) {
  std::vector<int> node_of;
  for (const RankSpeed& speed : platform.speeds) {
    node_of.push_back(is_testbed && !limit ? 0 : speed.node);
  }
  return {node_of, std::vector(platform.nodes(), limit.value_or(default_memory_limit()))};
}

std::deque<Sweep> selected_sweeps(const RunOptions& options, int launched) {
  std::deque<Sweep> sweeps;
  std::vector<std::string> names;
  for (const int count : rank_counts(options.sweep.ranks, launched)) {
    std::ranges::move(sweeps.emplace_back(options.sweep, count).case_names(),
                      std::back_inserter(names));
  }
  const GoogleBenchmark bridge{names, options.benchmark};
  std::size_t first = 0;
  for (Sweep& sweep : sweeps) {
    first = sweep.keep(bridge.selected(), first);
  }
  return sweeps;
}

class Listing {
 public:
  void add(const Sweep& sweep, const Cell& cell, const CellEstimate& estimate) {
    ++cells_;
    memory_ = std::max(memory_, estimate.memory);
    for (std::size_t i = 0; i < estimate.cases.size(); ++i) {
      const auto& [time, memory, why_skipped] = estimate.cases[i];
      ++cases_;
      skipped_ += why_skipped.empty() ? 0 : 1;
      seconds_ += to_us(time) / 1e6;
      table_.add({sweep.title(cell), cell.variants[i]->name(),
                  why_skipped.empty() ? format_time(time) : "-", format_memory(memory),
                  why_skipped.empty() ? "" : "skipped: " + why_skipped});
    }
  }

  void print(const RunOptions& options, const AssumedNodes& nodes, Bytes limit) const {
    fmt::print("{}\n{} cases in {} cells, of which {} would be skipped\n", table_.text(), cases_,
               cells_, skipped_);
    fmt::print("time: about {}{}, by {}\n", roughly(seconds_),
               time_is_simulated() ? " of simulated time" : "", nodes.origin);
    fmt::print("memory: up to {} a node, with {} on {}; the limit is {}\n", format_memory(memory_),
               counted(nodes.platform.ranks(), "rank"), counted(nodes.platform.nodes(), "node"),
               format_memory(limit));
    if (options.time_limit_seconds && seconds_ > *options.time_limit_seconds) {
      fmt::print("the time limit may stop it early; --resume would go on\n");
    }
  }

 private:
  Table table_{{"cell", "variant", "time", "memory", "note"}};
  std::size_t cells_ = 0;
  std::size_t cases_ = 0;
  std::size_t skipped_ = 0;
  double seconds_ = 0;
  Bytes memory_ = 0;
};

}  // namespace

void dry_run(const RunOptions& options, const Communicator& world) {
  const RunEnvironment here{world, ""};
  world.on_first_rank([&] {
    check_run_outputs(options, here.testbed());
    if (!options.sweep.tuning.empty()) {
      options.sweep.config_lines.check({"--tuning"}, [&] { read_tuning(options.sweep.tuning); });
    }
    const std::deque<Sweep> sweeps = selected_sweeps(options, world.size());
    const AssumedNodes nodes = options.sweep.config_lines.check(
        {"--platform"}, [&] { return assume_nodes(options, here, sweeps.back().ranks()); });
    const std::optional<Bytes> limit = parse_memory_limit(options.memory_limit);
    Listing listing;
    for (const Sweep& sweep : sweeps) {
      const Platform platform = first_ranks_of(nodes.platform, sweep.ranks());
      const MemoryBudget budget = budget_on(platform, limit, here.testbed().has_value());
      for (const Cell& cell : sweep.cells()) {
        listing.add(sweep, cell, estimate_cell(sweep, cell, options, platform, budget));
      }
    }
    listing.print(options, nodes, limit.value_or(default_memory_limit()));
  });
}

}  // namespace collbench
