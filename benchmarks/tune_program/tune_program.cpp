// `tune --profile`: rules for the calls that one program makes.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/common/start_cost.hpp"
#include "benchmarks/common/table.hpp"
#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "benchmarks/tune/tuning_files.hpp"
#include "benchmarks/tune_program/cell_candidates.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "harness/results/output_file.hpp"
#include "harness/supervision/stop_request.hpp"
#include "harness/supervision/watchdog.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Without --time-limit: for the whole tuning, and for measuring however long calibration took.
constexpr Time usual_limit = 24s;
constexpr Time min_time_to_measure = 8s;

Profile share_profile(const std::string& path, const Communicator& ranks) {
  std::string text;
  ranks.on_first_rank([&] { text = read_file(path, "the profile", profile_size_limit); });
  return parse_profile(ranks.broadcast_list(text), path, ranks.size());
}

class ProgramTuner {
 public:
  explicit ProgramTuner(const TuneOptions& options)
      : options_{options}, ranks_{Communicator::duplicate(MPI_COMM_WORLD)} {
    ranks_.on_first_rank([&] {
      refuse_overwriting_inputs({options.output}, options.sweep, options.profile);
      check_outputs({options.output}, options.force);
    });
    offered_ = select_variants(all_collectives(), options.sweep.variants);
    ProgramCells program = cells_that_matter(share_profile(options.profile, ranks_));
    cells_ = std::move(program.cells);
    const Placement placement = find_placement(ranks_);
    tuning_ = {.platform = find_platform(placement),
               .hosts = host_names(ranks_, placement.leaders),
               .steers = {},
               .communicators = std::move(program.communicators),
               .asks_model = false};
    limit_ = options.time_limit_seconds ? from_us(*options.time_limit_seconds * 1e6)
                                        : std::max(usual_limit, elapsed() + min_time_to_measure);
  }

  int run() {
    const StopRequests requests{std::nullopt};
    const Watchdog watchdog{Time::zero(), ranks_.rank()};
    bool was_stopped = false;
    try {
      tune_cells();
    } catch (const Stopped&) {
      was_stopped = true;
    }
    if (!cells_.empty() && left_out_.size() == cells_.size()) {
      throw InputError(fmt::format("{} is too short to tune a single cell here; raise --time-limit",
                                   format_time(limit_)));
    }
    const bool is_written = ranks_.broadcast(
        ranks_.is_first() && TuningFiles{options_}.finish(with_used_communicators(), {}));
    const Time spent = elapsed();
    if (ranks_.is_first()) {
      report(is_written, was_stopped, spent);
    }
    return is_written && !was_stopped && faults_.empty() ? 0 : 1;
  }

 private:
  Time elapsed() const { return ranks_.broadcast(now() - begun_); }

  Platform find_platform(const Placement& placement) const {
    RunEnvironment environment{ranks_, options_.sweep.platform, "", Effort::quick};
    Platform platform = environment.speeds_for({}, /*planners_need_them=*/!cells_.empty()).platform;
    require_same_nodes(platform, placement, options_.sweep.platform);
    platform.node_kind = environment.node_kind();
    return platform;
  }

  void tune_cells() {
    // As under the preload, one private communicator carries the messages of all engines.
    Communicator world = Communicator::borrow(ranks_.handle());
    connect(world);
    SyncedClock clock{ranks_};
    Sampler sampler{ranks_, clock, Start::clock};
    Time forcing_cost = ranks_.max(time_to_open_forcing());
    double untuned_us = 0;
    for (const ProgramCell& cell : cells_) {
      untuned_us += to_us(cell.time);
    }
    for (const ProgramCell& cell : cells_) {
      const double share = to_us(cell.time) / untuned_us;
      untuned_us -= to_us(cell.time);
      if (shortest_comparison(cell) > limit_ - elapsed()) {
        left_out_.push_back(cell.title);
        continue;
      }
      const auto candidates = candidates_for(cell, tuning_, offered_, forcing_cost, ranks_);
      const Time budget = from_us(share * to_us(limit_ - elapsed()));
      const ComparisonResult result =
          compare_candidates(cell, tuning_, sampler, candidates, budget);
      record(cell, result);
      if (result.beats_native && names_forced_variant(result.best)) {
        forcing_cost = {};
      }
    }
  }

  void record(const ProgramCell& cell, const ComparisonResult& result) {
    std::ranges::copy(result.faults, std::back_inserter(faults_));
    std::vector<std::string> line{cell.title,
                                  std::to_string(cell.calls),
                                  format_time(cell.time),
                                  std::to_string(result.measured),
                                  result.best,
                                  "",
                                  "no"};
    if (!result.best.empty()) {
      line[5] = fmt::format("{:.2f}x", to_us(result.with_native) / to_us(result.with_best));
    }
    if (result.beats_native) {
      line[6] = "yes";
      tuning_.rules.push_back(cell.scope);
      tuning_.rules.back().variant = result.best;
      if (std::ranges::count(tuning_.steers, cell.scope.collective) == 0) {
        tuning_.steers.push_back(cell.scope.collective);
      }
    }
    table_.add(std::move(line));
  }

  // Sets that were tuned stay, even without a rule, so that they take none from a like one.
  Tuning with_used_communicators() const {
    Tuning tuning = tuning_;
    int last_used = 0;
    for (const ProgramCell& cell : cells_) {
      last_used = std::max(last_used, *cell.scope.communicators);
    }
    tuning.communicators.resize(last_used);
    return tuning;
  }

  void report(bool is_written, bool was_stopped, Time spent) const {
    if (cells_.empty()) {
      fmt::print("The program spends too little time in collectives that collbench can handle.\n");
    } else {
      fmt::print("Gains over native, measured afresh as the program makes its calls\n{}",
                 table_.text());
    }
    if (!left_out_.empty()) {
      fmt::print("Left out for lack of time (raise --time-limit): {}\n", join(left_out_, ", "));
    }
    if (is_written) {
      fmt::print("Wrote {} to {} in {}.\n", counted(tuning_.rules.size(), "rule"), options_.output,
                 format_time(spent));
    }
    for (const std::string& fault : faults_) {
      fmt::print(stderr, "collbench: {}\n", fault);
    }
    if (was_stopped) {
      fmt::print(stderr, "collbench: stopped by a signal; the file has the rules so far\n");
    }
  }

  const TuneOptions& options_;
  Time begun_ = now();
  Communicator ranks_;
  std::vector<Variant> offered_;
  std::vector<ProgramCell> cells_;
  Tuning tuning_;
  Time limit_{};
  Table table_{{"cell", "calls", "profiled", "tried", "best", "gain", "rule"}};
  std::vector<std::string> left_out_;
  std::vector<std::string> faults_;
};

}  // namespace

int tune_for_program(const TuneOptions& options) {
  return ProgramTuner{options}.run();
}

}  // namespace collbench
