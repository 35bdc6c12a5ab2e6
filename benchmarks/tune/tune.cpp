#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "benchmarks/tune/gains.hpp"
#include "benchmarks/tune/mpich_launch.hpp"
#include "benchmarks/tune/ompi_launch.hpp"
#include "benchmarks/tune/options.hpp"
#include "benchmarks/tune/resume.hpp"
#include "benchmarks/tune/size_search.hpp"
#include "benchmarks/tune/tuning_files.hpp"
#include "benchmarks/tune/winner_choice.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/selection/choice.hpp"
#include "harness/results/output_file.hpp"
#include "harness/supervision/stop_request.hpp"
#include "harness/supervision/watchdog.hpp"

namespace collbench {
namespace {

constexpr double usual_limit_seconds = 300;

class Tuner {
 public:
  explicit Tuner(const TuneOptions& options)
      : options_{options},
        limit_seconds_{options.time_limit_seconds.value_or(usual_limit_seconds)},
        deadline_{TuningSession::Clock::now() + from_us(limit_seconds_ * 1e6)},
        ranks_{Communicator::duplicate(MPI_COMM_WORLD)},
        sweep_{cells_to_tune(options.sweep), ranks_} {
    const std::vector<Rank> roots = parse_root_list(options.sweep.root, ranks_.size());
    const Placement placement = find_placement(ranks_);
    if (!options.ompi_rules.empty()) {
      ranks_.agree_on_input([&] { require_tuned_first(placement.leaders.size() > 1); });
    }
    if (!options.mpich_rules.empty()) {
      ranks_.on_first_rank([] { built_in_mpich_rules(); });
    }
    bool goes_on = false;
    ranks_.on_first_rank([&] {
      refuse_overwriting_inputs({options.output, options.library_rules()}, options.sweep);
      goes_on = options.resume && has_content(options.output);
      check_outputs({options.output, options.library_rules()}, options.force || options.resume);
      if (options.resume && !goes_on) {
        check_outputs({options.library_rules()}, /*may_exist=*/false);
      }
      if (!options.sweep.collectives.empty()) {
        warn_of_collectives_left_out(cells_to_tune(options.sweep), sweep_);
      }
    });
    goes_on = ranks_.broadcast(goes_on);
    tuning_ = goes_on ? share_tuning(options.output, ranks_) : empty_tuning(placement);
    require_same_nodes(tuning_.platform, placement,
                       goes_on ? options.output : options.sweep.platform);
    tasks_ = list_tasks(sweep_, roots, tuning_.platform);
    if (goes_on) {
      resume_tasks(options, tuning_, sweep_, ranks_, tasks_);
    }
    session_.emplace(ranks_, tuning_, sweep_.reduction(), options.sweep.seed, deadline_);
  }

  int run() {
    if (!tuning_.rules.empty() && tuning_.unfinished.empty()) {
      ranks_.on_first_rank([&] { fmt::print("{} is finished already.\n", options_.output); });
      return 0;
    }
    const StopRequests requests{std::nullopt};
    const Watchdog watchdog{Time::zero(), ranks_.rank()};
    SizeSearch search{options_, sweep_, tuning_.platform, ranks_, *session_, tasks_};
    until_stopped([&] {
      search.tune_cells([&] { save_progress(); });
      search.place_boundaries();
    });
    const auto is_tuned = [&](const Task& task) { return tasks_.result_of(task) != nullptr; };
    const bool is_finished = !was_stopped_ && std::ranges::all_of(tasks_.all, is_tuned);
    collect_rules(is_finished);
    const std::vector<CheckedCell> checked = check_afresh();
    collect_rules(is_finished);
    if (tuning_.rules.empty() && !was_stopped_) {
      throw InputError(
          fmt::format("--time-limit {} is too short to tune a single cell here", limit_seconds_));
    }
    const bool is_written = ranks_.broadcast(ranks_.is_first() && !tuning_.rules.empty() &&
                                             files_.finish(tuning_, tasks_));
    if (is_written) {
      report_gains(checked);
    }
    report_faults();
    return is_written && !was_stopped_ && session_->faults().empty() ? 0 : 1;
  }

 private:
  // A tuning of these nodes that has no rules yet.
  Tuning empty_tuning(const Placement& placement) const {
    RunEnvironment environment{ranks_, options_.sweep.platform};
    Tuning tuning{environment.speeds_for({}, /*planners_need_them=*/true).platform,
                  host_names(ranks_, placement.leaders)};
    tuning.platform.node_kind = environment.node_kind();
    return tuning;
  }

  void until_stopped(const std::function<void()>& work) {
    try {
      if (!was_stopped_) {
        work();
      }
    } catch (const Stopped&) {
      was_stopped_ = true;
    }
  }

  void collect_rules(bool is_finished) {
    tuning_.rules = tasks_.rules();
    tuning_.unfinished =
        is_finished ? "" : format_unfinished(settings_of(options_, tasks_), tasks_.series);
  }

  void save_progress() {
    collect_rules(/*is_finished=*/false);
    if (ranks_.is_first()) {
      files_.save_progress(tuning_);
    }
  }

  // The rules must have been collected, since `auto` follows them.
  std::vector<CheckedCell> check_afresh() {
    std::vector<CheckedCell> cells;
    for (const Task& task : tasks_.all) {
      TunedCell* const tuned = tasks_.result_of(task);
      CheckedCell& cell = cells.emplace_back(CheckedCell{task.title, tuned});
      if (tuned != nullptr) {
        until_stopped([&] {
          cell.fresh = check_cell(*session_, sweep_.problem(*task.cell, task.root), *tuned);
        });
        cell.dropped = drop_losers(*tuned, cell.fresh);
      }
    }
    return cells;
  }

  void report_gains(const std::vector<CheckedCell>& cells) {
    const Time spent = from_us(limit_seconds_ * 1e6) - session_->time_left();
    if (ranks_.is_first()) {
      fmt::print("{}Wrote {} rules to {} in {}.\n", format_gains(cells, was_stopped_),
                 tuning_.rules.size(), options_.output, format_time(spent));
    }
  }

  void report_faults() const {
    if (!ranks_.is_first()) {
      return;
    }
    for (const std::string& fault : session_->faults()) {
      fmt::print(stderr, "collbench: {}\n", fault);
    }
    if (!tuning_.unfinished.empty()) {
      fmt::print(stderr, "collbench: {}; the same command with --resume goes on\n",
                 was_stopped_ ? "stopped by a signal" : "the time ran out");
    }
  }

  const TuneOptions& options_;
  double limit_seconds_;
  TuningSession::Clock::time_point deadline_;
  Communicator ranks_;
  Sweep sweep_;
  Tuning tuning_;
  std::optional<TuningSession> session_;
  TuningTasks tasks_;
  TuningFiles files_{options_};
  bool was_stopped_ = false;
};

}  // namespace

int execute(const TuneOptions& options) {
  return Tuner{options}.run();
}

}  // namespace collbench
