#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "benchmarks/run/dry_run.hpp"
#include "benchmarks/run/options.hpp"
#include "benchmarks/run/run_recorder.hpp"
#include "benchmarks/run/sweep_settings.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "harness/results/google_benchmark.hpp"
#include "harness/supervision/abort_handler.hpp"

namespace collbench {
namespace {

// A time limit counts the start of MPI too.
const WallClock::time_point program_start = WallClock::now();

std::optional<WallClock::time_point> deadline_of(const RunOptions& options,
                                                 const std::optional<Testbed>& testbed) {
  if (!options.time_limit_seconds) {
    return std::nullopt;
  }
  return (testbed ? testbed->series.begun : program_start) +
         from_us(*options.time_limit_seconds * 1e6);
}

void refuse_conflicting_flags(const RunOptions& options, const std::optional<Testbed>& testbed,
                              int ranks) {
  const ConfigLines& lines = options.sweep.config_lines;
  lines.check({"--memory-limit"}, [&] { parse_memory_limit(options.memory_limit); });
  lines.check({"--test-interval"}, [&] { parse_test_interval(options.sampling.test_interval); });
  if (testbed && !options.sweep.speeds.empty()) {
    throw InputError(lines.place_of({"--speeds"}) +
                     "--speeds is for plain mpirun; here the cluster and --slow-factor set them");
  }
  if (testbed && !options.sweep.ranks.empty()) {
    throw InputError(lines.place_of({"--ranks"}) +
                     "with lab and sim, give --ranks before the --, beside --cluster");
  }
  const int max_ranks = rank_counts(options.sweep.ranks, ranks).back();
  if (max_ranks > ranks && !options.dry_run) {
    throw InputError(
        lines.place_of({"--ranks"}) +
        fmt::format("--ranks asks for {0} ranks, but the launch has {1}: use mpirun -np {0}",
                    max_ranks, ranks));
  }
}

class Run {
 public:
  Run(const RunOptions& options, const Communicator& world)
      : options_{options},
        world_{world},
        environment_{options.sweep.config_lines.check({"--platform", "--tuning"}, [&] {
          return RunEnvironment{world, options.sweep.platform, options.sweep.tuning,
                                options.quick_calibration ? Effort::quick : Effort::full};
        })} {
    for (const int count : rank_counts(options.sweep.ranks, world.size())) {
      runs_.emplace_back(options, world, environment_, count);
    }
    describe();
    select_cases();
  }

  int list() {
    world_.on_first_rank([&] { google_benchmark_->print_list(); });
    return 0;
  }

  int measure() {
    open_files();
    const std::optional<Testbed>& testbed = environment_.testbed();
    const StopRequests requests{deadline_of(options_, testbed)};
    watchdog_.emplace(from_us(options_.watchdog_seconds * 1e6), world_.rank());
    if (google_benchmark_) {
      report_to_google_benchmark();
    }
    while (finish_next_cell()) {
    }
    watchdog_.reset();
    world_.on_first_rank([&] {
      recorder_->finish(stop_);
      google_benchmark_->check_written();
    });
    const bool is_failure =
        world_.any(stop_ == Stop::signal || (recorder_ && recorder_->has_faults()));
    return (is_failure ? 1 : 0) + (testbed && stop_ != Stop::none ? stopped_early : 0);
  }

 private:
  void describe() {
    Launch& launch = metadata_.launch = describe_launch(world_, options_.arguments);
    launch.node_kind = environment_.node_kind();
    launch.oversubscribed = runs_.back().is_oversubscribed();
    if (const std::optional<Testbed>& testbed = environment_.testbed()) {
      metadata_.part = testbed->series.part;
      metadata_.parts = testbed->series.parts;
    }
    world_.on_first_rank([&] {
      metadata_.settings = settings_of(options_, runs_.back().sweep(), launch, environment_);
    });
  }

  void select_cases() {
    world_.on_first_rank([&] {
      warn_of_collectives_left_out(options_.sweep, runs_.back().sweep());
      std::vector<std::string> names;
      for (RankCountRun& run : runs_) {
        std::ranges::move(run.sweep().case_names(), std::back_inserter(names));
      }
      options_.sweep.config_lines.check(
          {"--benchmark_filter"}, [&] { google_benchmark_.emplace(names, options_.benchmark); });
    });
    const auto selected = world_.broadcast_list(google_benchmark_ ? google_benchmark_->selected()
                                                                  : std::vector<std::size_t>{});
    std::size_t first = 0;
    for (RankCountRun& run : runs_) {
      first = world_.broadcast(run.is_member() ? run.sweep().keep(selected, first) : 0);
    }
  }

  void open_files() {
    world_.on_first_rank([&] {
      std::vector<CaseKey> keys;
      for (RankCountRun& run : runs_) {
        for (const Cell& cell : run.sweep().cells()) {
          std::ranges::move(run.keys(cell), std::back_inserter(keys));
        }
      }
      recorder_.emplace(options_, metadata_, environment_.testbed(), keys);
    });
  }

  // A cell's first case measures all its variants; the others only report.
  void report_to_google_benchmark() {
    const Row unreached{.status = Status::skipped, .reason = "the run stopped before this case"};
    const std::vector<FinishedCell>& cells = recorder_->cells();
    std::size_t next_row = 0;
    google_benchmark_->run([&]() -> const Row& {
      if (cells.empty() || next_row == cells.back().rows.size()) {
        if (!finish_next_cell()) {
          return unreached;
        }
        next_row = 0;
      }
      return cells.back().rows[next_row++];
    });
  }

  // False once there is none, or the run has stopped.
  bool finish_next_cell() {
    while (next_run_ < runs_.size() && stop_ == Stop::none) {
      RankCountRun& run = runs_[next_run_];
      // The ranks that wait must hear of it too.
      std::exception_ptr failure;
      try {
        if (run.is_member() && next_cell_ < run.sweep().cells().size()) {
          finish_cell(run, run.sweep().cells()[next_cell_++]);
          return true;
        }
      } catch (const Stopped& stopped) {
        stop_ = stopped.cause();
      } catch (const InputError&) {
        failure = std::current_exception();
      }
      clear_abort_handler();
      if (stop_ == Stop::none) {
        watchdog_->rest();
      } else {
        watchdog_.reset();
      }
      run.rejoin();
      stop_ = world_.broadcast(stop_);
      world_.agree_on_input([&] {
        if (failure) {
          std::rethrow_exception(failure);
        }
      });
      ++next_run_;
      next_cell_ = 0;
    }
    return false;
  }

  void finish_cell(RankCountRun& run, const Cell& cell) {
    const std::vector<CaseKey> keys = run.keys(cell);
    std::vector<ResumeAction> actions;
    for (const CaseKey& key : keys) {
      actions.push_back(recorder_ ? recorder_->action(key) : ResumeAction::record);
    }
    actions = run.ranks().broadcast_list(actions);
    Cell rest = cell;
    rest.variants.clear();
    for (std::size_t i = 0; i < actions.size(); ++i) {
      if (actions[i] != ResumeAction::leave) {
        rest.variants.push_back(cell.variants[i]);
      }
    }
    const std::string title = run.sweep().title(cell);
    const std::size_t missing = std::ranges::count(actions, ResumeAction::record);
    const auto begin = [&] {
      return recorder_ ? recorder_->begin_cell(title, missing) : CellObserver{};
    };
    CellResult result = missing > 0 ? run.measure(rest, *watchdog_, begin) : CellResult{};
    run.ranks().on_first_rank([&] {
      recorder_->end_cell(title, keys, std::move(result), missing > 0 ? run.clock_error() : Time{});
    });
  }

  const RunOptions& options_;
  const Communicator& world_;
  RunEnvironment environment_;
  std::deque<RankCountRun> runs_;
  Metadata metadata_;
  // These two on rank 0 only.
  std::optional<GoogleBenchmark> google_benchmark_;
  std::optional<RunRecorder> recorder_;
  std::optional<Watchdog> watchdog_;
  std::size_t next_run_ = 0;
  std::size_t next_cell_ = 0;
  Stop stop_ = Stop::none;
};

}  // namespace

int execute(const RunOptions& options) {
  const Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  refuse_conflicting_flags(options, current_testbed(), world.size());
  if (options.dry_run) {
    dry_run(options, world);
    return 0;
  }
  Run run{options, world};
  return options.benchmark.list_tests ? run.list() : run.measure();
}

}  // namespace collbench
