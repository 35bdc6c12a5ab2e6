#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "benchmarks/commands/cell_runner.hpp"
#include "benchmarks/commands/commands.hpp"
#include "benchmarks/commands/progress.hpp"
#include "benchmarks/commands/standings.hpp"
#include "benchmarks/commands/warnings.hpp"
#include "collectives/schedule/errors.hpp"
#include "harness/bridge.hpp"
#include "harness/results/result_files.hpp"

namespace collbench {
namespace {

// Rank 0's side of a run: its files, its progress and its tables.
class Scribe {
 public:
  Scribe(const RunOptions& options, Launch launch, const std::optional<Testbed>& testbed,
         std::size_t cases)
      : files_{{options.output, options.samples, options.timeline},
               {.launch = std::move(launch)},
               testbed && testbed->continues_results},
        progress_{cases},
        // Google Benchmark's JSON must have stdout to itself.
        tables_{options.benchmark.format == "json" ? stderr : stdout},
        shows_rankings_{options.benchmark.format.empty()} {
    warn(launch_warnings(files_.metadata().launch, testbed));
  }

  CellObserver begin_cell(const std::string& title, std::size_t cases) {
    progress_.begin_cell(title, cases);
    return {[this](const CaseKey& key) { files_.note_running(key); },
            [this](double done) { progress_.update(done); }};
  }

  void end_cell(const std::string& title, CellResult result, Time clock_error) {
    files_.add_cell(result.rows, result.measurements);
    for (Timeline& timeline : result.timelines) {
      files_.add_timeline(std::move(timeline));
    }
    Metadata& metadata = files_.metadata();
    metadata.clock_error = std::max(metadata.clock_error, clock_error);
    if (result.problem.collective == Collective::alltoallv) {
      const CaseKey& key = result.rows[0].key;
      std::erase_if(metadata.matrices, [&](auto& seen) { return seen.pattern == key.pattern; });
      metadata.matrices.push_back({key.pattern, key.bytes, result.problem.traffic});
    }
    warn(cell_warnings(result));
    cells_.push_back({title, std::move(result.rows)});
    if (shows_rankings_) {
      fmt::print("{}", format_ranking(cells_.back()));
      std::fflush(stdout);
    }
  }

  void finish() {
    files_.complete();
    fmt::print(tables_, "{}", format_winners(cells_));
  }

  const std::vector<FinishedCell>& cells() const { return cells_; }

 private:
  void warn(const std::vector<std::string>& warnings) {
    std::vector<std::string>& given = files_.metadata().warnings;
    for (const std::string& warning : warnings) {
      if (std::ranges::find(given, warning) == given.end()) {
        given.push_back(warning);
        fmt::print(stderr, "warning: {}\n", warning);
      }
    }
  }

  ResultFiles files_;
  Progress progress_;
  std::FILE* tables_;
  bool shows_rankings_;
  std::vector<FinishedCell> cells_;
};

class Run {
 public:
  explicit Run(const RunOptions& options)
      : options_{options},
        ranks_{Communicator::duplicate(MPI_COMM_WORLD)},
        surroundings_{ranks_, options.sweep.platform, options.sweep.tuning},
        sweep_{options.sweep, ranks_} {
    if (surroundings_.testbed() && !options.sweep.speeds.empty()) {
      throw InputError("--speeds is for plain mpirun; here the cluster and --slow-factor set them");
    }
    ranks_.on_first_rank([&] { bridge_.emplace(sweep_.case_names(), options.benchmark); });
    sweep_.keep(ranks_.broadcast_list(bridge_ ? bridge_->selected() : std::vector<std::size_t>{}));
  }

  int list() {
    ranks_.on_first_rank([&] { bridge_->print_list(); });
    return 0;
  }

  int measure() {
    open_files();
    runner_.emplace(ranks_, surroundings_, sweep_, options_.sampling, options_.sweep.seed,
                    !options_.timeline.empty());
    runner_->calibrate();
    if (bridge_) {
      report_to_google_benchmark();
    }
    while (next_cell_ < sweep_.cells().size()) {
      measure_next_cell();
    }
    ranks_.on_first_rank([&] { scribe_->finish(); });
    return has_faults_ ? 1 : 0;
  }

 private:
  void open_files() {
    Launch launch = describe_launch(ranks_, options_.arguments);
    launch.node_kind = surroundings_.node_kind();
    ranks_.on_first_rank([&] {
      const std::optional<Testbed>& testbed = surroundings_.testbed();
      const bool continues = testbed && testbed->continues_results;
      std::vector<std::string> paths =
          ResultPaths{options_.output, options_.samples, options_.timeline}.all();
      check_outputs({options_.benchmark.out}, options_.force);
      paths.push_back(options_.benchmark.out);
      check_outputs(paths, options_.force || continues);
      scribe_.emplace(options_, std::move(launch), testbed, bridge_->selected().size());
    });
  }

  // A cell's first case measures all its variants; the others only report.
  void report_to_google_benchmark() {
    std::size_t next_row = 0;
    bridge_->run([&]() -> const Row& {
      if (next_cell_ == 0 || next_row == scribe_->cells().back().rows.size()) {
        measure_next_cell();
        next_row = 0;
      }
      return scribe_->cells().back().rows[next_row++];
    });
  }

  void measure_next_cell() {
    const Cell& cell = sweep_.cells()[next_cell_++];
    const std::string title = sweep_.title(cell);
    CellResult result = runner_->run(
        cell, scribe_ ? scribe_->begin_cell(title, cell.variants.size()) : CellObserver{});
    has_faults_ |= std::ranges::any_of(result.rows, [](const Row& row) {
      return row.status == Status::wrong || row.status == Status::failed;
    });
    ranks_.on_first_rank(
        [&] { scribe_->end_cell(title, std::move(result), runner_->clock_error()); });
  }

  const RunOptions& options_;
  Communicator ranks_;
  Surroundings surroundings_;
  Sweep sweep_;
  std::optional<CellRunner> runner_;
  // These two on rank 0 only.
  std::optional<BenchmarkBridge> bridge_;
  std::optional<Scribe> scribe_;
  std::size_t next_cell_ = 0;
  bool has_faults_ = false;
};

}  // namespace

int execute(const RunOptions& options) {
  Run run{options};
  return options.benchmark.list_tests ? run.list() : run.measure();
}

}  // namespace collbench
