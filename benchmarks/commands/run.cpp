#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "benchmarks/commands/axes.hpp"
#include "benchmarks/commands/commands.hpp"
#include "benchmarks/commands/dry_run.hpp"
#include "benchmarks/commands/scribe.hpp"
#include "benchmarks/commands/slips.hpp"
#include "benchmarks/commands/sweep_settings.hpp"
#include "collectives/schedule/errors.hpp"
#include "harness/bridge.hpp"
#include "harness/last_words.hpp"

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

void refuse_misfits(const RunOptions& options, const std::optional<Testbed>& testbed, int ranks) {
  const ConfigLines& lines = options.sweep.config_lines;
  lines.check({"--memory-limit"}, [&] { parse_memory_limit(options.memory_limit); });
  if (testbed && !options.sweep.speeds.empty()) {
    throw InputError(lines.place_of({"--speeds"}) +
                     "--speeds is for plain mpirun; here the cluster and --slow-factor set them");
  }
  if (testbed && !options.sweep.ranks.empty()) {
    throw InputError(lines.place_of({"--ranks"}) +
                     "with lab and sim, give --ranks before the --, beside --cluster");
  }
  const int most = rank_counts(options.sweep.ranks, ranks).back();
  if (most > ranks && !options.dry_run) {
    throw InputError(
        lines.place_of({"--ranks"}) +
        fmt::format("--ranks asks for {0} ranks, but the launch has {1}: use mpirun -np {0}", most,
                    ranks));
  }
}

class Run {
 public:
  Run(const RunOptions& options, const Communicator& world)
      : options_{options},
        world_{world},
        surroundings_{options.sweep.config_lines.check({"--platform", "--tuning"}, [&] {
          return Surroundings{world, options.sweep.platform, options.sweep.tuning};
        })} {
    for (const int count : rank_counts(options.sweep.ranks, world.size())) {
      stages_.emplace_back(options, world, surroundings_, count);
    }
    describe();
    select_cases();
  }

  int list() {
    world_.on_first_rank([&] { bridge_->print_list(); });
    return 0;
  }

  int measure() {
    open_files();
    const std::optional<Testbed>& testbed = surroundings_.testbed();
    const StopRequests requests{deadline_of(options_, testbed)};
    watchdog_.emplace(from_us(options_.watchdog_seconds * 1e6), world_.rank());
    if (bridge_) {
      report_to_google_benchmark();
    }
    while (finish_next_cell()) {
    }
    watchdog_.reset();
    world_.on_first_rank([&] {
      scribe_->finish(stop_);
      bridge_->check_written();
    });
    const bool is_failure = world_.any(stop_ == Stop::signal || (scribe_ && scribe_->has_faults()));
    return (is_failure ? 1 : 0) + (testbed && stop_ != Stop::none ? stopped_early : 0);
  }

 private:
  void describe() {
    Launch& launch = metadata_.launch = describe_launch(world_, options_.arguments);
    launch.node_kind = surroundings_.node_kind();
    launch.oversubscribed = stages_.back().is_oversubscribed();
    if (const std::optional<Testbed>& testbed = surroundings_.testbed()) {
      metadata_.part = testbed->series.part;
      metadata_.parts = testbed->series.parts;
    }
    world_.on_first_rank([&] {
      metadata_.settings = settings_of(options_, stages_.back().sweep(), launch, surroundings_);
    });
  }

  void select_cases() {
    world_.on_first_rank([&] {
      warn_of_collectives_left_out(options_.sweep, stages_.back().sweep());
      std::vector<std::string> names;
      for (Stage& stage : stages_) {
        std::ranges::move(stage.sweep().case_names(), std::back_inserter(names));
      }
      options_.sweep.config_lines.check({"--benchmark_filter"},
                                        [&] { bridge_.emplace(names, options_.benchmark); });
    });
    const auto selected =
        world_.broadcast_list(bridge_ ? bridge_->selected() : std::vector<std::size_t>{});
    std::size_t first = 0;
    for (Stage& stage : stages_) {
      first = world_.broadcast(stage.is_member() ? stage.sweep().keep(selected, first) : 0);
    }
  }

  void open_files() {
    world_.on_first_rank([&] {
      std::vector<CaseKey> keys;
      for (Stage& stage : stages_) {
        for (const Cell& cell : stage.sweep().cells()) {
          std::ranges::move(stage.keys(cell), std::back_inserter(keys));
        }
      }
      scribe_.emplace(options_, metadata_, surroundings_.testbed(), keys);
    });
  }

  // A cell's first case measures all its variants; the others only report.
  void report_to_google_benchmark() {
    const Row unreached{.status = Status::skipped, .reason = "the run stopped before this case"};
    const std::vector<FinishedCell>& cells = scribe_->cells();
    std::size_t next_row = 0;
    bridge_->run([&]() -> const Row& {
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
    while (next_stage_ < stages_.size() && stop_ == Stop::none) {
      Stage& stage = stages_[next_stage_];
      // The ranks that wait must hear of it too.
      std::exception_ptr failure;
      try {
        if (stage.is_member() && next_cell_ < stage.sweep().cells().size()) {
          finish_cell(stage, stage.sweep().cells()[next_cell_++]);
          return true;
        }
      } catch (const Stopped& stopped) {
        stop_ = stopped.cause();
      } catch (const InputError&) {
        failure = std::current_exception();
      }
      withdraw_last_words();
      if (stop_ == Stop::none) {
        watchdog_->rest();
      } else {
        watchdog_.reset();
      }
      stage.rejoin();
      stop_ = world_.broadcast(stop_);
      world_.agree_on_input([&] {
        if (failure) {
          std::rethrow_exception(failure);
        }
      });
      ++next_stage_;
      next_cell_ = 0;
    }
    return false;
  }

  void finish_cell(Stage& stage, const Cell& cell) {
    const std::vector<CaseKey> keys = stage.keys(cell);
    std::vector<Duty> duties;
    for (const CaseKey& key : keys) {
      duties.push_back(scribe_ ? scribe_->duty(key) : Duty::record);
    }
    duties = stage.ranks().broadcast_list(duties);
    Cell rest = cell;
    rest.variants.clear();
    for (std::size_t i = 0; i < duties.size(); ++i) {
      if (duties[i] != Duty::leave) {
        rest.variants.push_back(cell.variants[i]);
      }
    }
    const std::string title = stage.sweep().title(cell);
    const std::size_t missing = std::ranges::count(duties, Duty::record);
    const auto begin = [&] {
      return scribe_ ? scribe_->begin_cell(title, missing) : CellObserver{};
    };
    CellResult result = missing > 0 ? stage.measure(rest, *watchdog_, begin) : CellResult{};
    stage.ranks().on_first_rank([&] {
      scribe_->end_cell(title, keys, std::move(result), missing > 0 ? stage.clock_error() : Time{});
    });
  }

  const RunOptions& options_;
  const Communicator& world_;
  Surroundings surroundings_;
  std::deque<Stage> stages_;
  Metadata metadata_;
  // These two on rank 0 only.
  std::optional<BenchmarkBridge> bridge_;
  std::optional<Scribe> scribe_;
  std::optional<Watchdog> watchdog_;
  std::size_t next_stage_ = 0;
  std::size_t next_cell_ = 0;
  Stop stop_ = Stop::none;
};

}  // namespace

int execute(const RunOptions& options) {
  const Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  refuse_misfits(options, current_testbed(), world.size());
  if (options.dry_run) {
    dry_run(options, world);
    return 0;
  }
  Run run{options, world};
  return options.benchmark.list_tests ? run.list() : run.measure();
}

}  // namespace collbench
