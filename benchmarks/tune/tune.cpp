#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "benchmarks/cli/commands.hpp"
#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "benchmarks/sweep/sweep.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "benchmarks/tune/cell_tuner.hpp"
#include "benchmarks/tune/gains.hpp"
#include "benchmarks/tune/judging.hpp"
#include "benchmarks/tune/ompi_launch.hpp"
#include "benchmarks/tune/rules.hpp"
#include "benchmarks/tune/tuning_files.hpp"
#include "benchmarks/tune/unfinished.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/selection/choice.hpp"
#include "harness/results/output_file.hpp"
#include "harness/supervision/stop_request.hpp"
#include "harness/supervision/watchdog.hpp"

namespace collbench {
namespace {

constexpr const char* default_sizes = "8,64,512,4K,16K,64K,256K,1M";

SweepOptions cells_of(SweepOptions options) {
  options.sizes = options.sizes.empty() ? default_sizes : options.sizes;
  options.root = "0";
  // The others would share the time limit, but only Open MPI's rules can put them to use.
  if (options.collectives.empty()) {
    for (const Collective collective : library_collectives()) {
      options.collectives.push_back(name_of(collective));
    }
  }
  for (const Collective collective : parse_collectives(options.collectives)) {
    if (is_point_to_point(collective)) {
      throw InputError(
          fmt::format("{0} has no algorithm to tune; measure it with `collbench run {0}`",
                      name_of(collective)));
    }
  }
  return options;
}

// For "rotate", all ranks.
std::vector<Rank> parse_root_list(const std::string& text, int ranks) {
  std::vector<Rank> roots;
  for (const std::string& word : split(text, ',')) {
    if (word != "rotate") {
      roots.push_back(parse_roots(word, ranks, 0)[0]);
    }
    for (Rank rank = 0; word == "rotate" && rank < ranks; ++rank) {
      roots.push_back(rank);
    }
  }
  return roots;
}

// A cell of the sweep at one root.
struct Task {
  const Cell* cell;
  Rank root;
  std::size_t series;
  std::string title;
};

class Tuner {
 public:
  explicit Tuner(const TuneOptions& options)
      : options_{options},
        deadline_{TuningSession::Clock::now() + from_us(options.time_limit_seconds * 1e6)},
        ranks_{Communicator::duplicate(MPI_COMM_WORLD)},
        sweep_{cells_of(options.sweep), ranks_} {
    const std::vector<Rank> roots = parse_root_list(options.sweep.root, ranks_.size());
    const Placement placement = find_placement(ranks_);
    if (!options.ompi_rules.empty()) {
      ranks_.agree_on_input([&] { require_tuned_first(placement.leaders.size() > 1); });
    }
    bool goes_on = false;
    ranks_.on_first_rank([&] {
      refuse_overwriting_inputs({options.output, options.ompi_rules}, options.sweep);
      goes_on = options.resume && has_content(options.output);
      check_outputs({options.output, options.ompi_rules}, options.force || options.resume);
      if (options.resume && !goes_on) {
        check_outputs({options.ompi_rules}, /*may_exist=*/false);
      }
      warn_of_collectives_left_out(options.sweep, sweep_);
    });
    goes_on = ranks_.broadcast(goes_on);
    tuning_ = goes_on ? share_tuning(options.output, ranks_) : survey(placement);
    if (!std::ranges::equal(tuning_.platform.speeds, placement.node_of, {}, &RankSpeed::node)) {
      throw InputError((goes_on ? options.output : options.sweep.platform) +
                       " places the ranks on other nodes than this job does");
    }
    list_tasks(roots);
    if (goes_on) {
      resume();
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
    until_stopped([&] {
      tune_cells();
      place_boundaries();
    });
    const auto is_tuned = [&](const Task& task) { return finding_of(task) != nullptr; };
    collect_rules(!was_stopped_ && std::ranges::all_of(tasks_, is_tuned));
    if (tuning_.rules.empty() && !was_stopped_) {
      throw InputError(fmt::format("--time-limit {} is too short to tune a single cell here",
                                   options_.time_limit_seconds));
    }
    const bool is_written = ranks_.broadcast(ranks_.is_first() && !tuning_.rules.empty() &&
                                             files_.finish(tuning_, series_));
    if (is_written) {
      report_gains();
    }
    report_trouble();
    return is_written && !was_stopped_ && session_->faults().empty() ? 0 : 1;
  }

 private:
  // A tuning of these nodes that has no rules yet.
  Tuning survey(const Placement& placement) const {
    RunEnvironment environment{ranks_, options_.sweep.platform};
    Tuning tuning{environment.speeds_for({}, /*planners_need_them=*/true).platform,
                  host_names(ranks_, placement.leaders)};
    tuning.platform.node_kind = environment.node_kind();
    return tuning;
  }

  TuneSettings settings() const {
    const SweepOptions& sweep = options_.sweep;
    std::vector<std::string> titles;
    std::ranges::transform(tasks_, std::back_inserter(titles), &Task::title);
    return {{"the cells", join(titles, ", ")},
            {"-a", join(sweep.variants, ",")},
            {"--pattern", join(sweep.patterns, " ")},
            {"--root", sweep.root},
            {"-T", sweep.type},
            {"--op", sweep.op},
            {"--seed", std::to_string(sweep.seed)},
            {"--ompi-rules", options_.ompi_rules.empty() ? "off" : "on"}};
  }

  void resume() {
    const std::vector<Rule> in_file = tuning_.rules;
    try {
      if (speed_classes(fit_tuning(tuning_, ranks_)) != speed_classes(tuning_.platform)) {
        throw InputError("its slow and fast nodes held other ranks");
      }
      if (tuning_.unfinished.empty()) {
        ranks_.on_first_rank([&] { require_nothing_missing(); });
        return;
      }
      restore_findings(tuning_.unfinished, settings(), series_);
      for (const Task& task : tasks_) {
        if (finding_of(task) != nullptr) {
          note_shape(task, sweep_.problem(*task.cell, task.root));
        }
      }
      collect_rules(/*is_finished=*/false);
      if (tuning_.rules != in_file) {
        throw InputError("its rules were edited, and going on would replace them");
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot resume {}: {}", options_.output, error.what()));
    }
  }

  // A finished file keeps no measurements to add to.
  void require_nothing_missing() const {
    const auto refuse = [](const std::string& missing) {
      throw InputError(fmt::format("it was finished without {}; name another file", missing));
    };
    for (const Task& task : tasks_) {
      const auto covers = [&](const Rule& rule) {
        const Rule& scope = series_[task.series].scope;
        return rule.collective == scope.collective && rule.root_class == scope.root_class &&
               rule.pattern == scope.pattern && rule.from <= task.cell->size &&
               task.cell->size < rule.below.value_or(INT64_MAX);
      };
      if (std::ranges::none_of(tuning_.rules, covers)) {
        refuse(task.title);
      }
    }
    if (!options_.ompi_rules.empty() && !has_content(options_.ompi_rules)) {
      refuse(options_.ompi_rules);
    }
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

  // Small sizes first: they are cheap, and they tell what the next will cost.
  void tune_cells() {
    std::vector<Task> by_size = tasks_;
    std::erase_if(by_size, [&](const Task& task) { return finding_of(task) != nullptr; });
    std::ranges::stable_sort(by_size, {}, [](const Task& task) { return task.cell->size; });
    for (std::size_t i = 0; i < by_size.size(); ++i) {
      tune(by_size[i], static_cast<int>(by_size.size() - i));
    }
  }

  void note_shape(const Task& task, const Problem& problem) {
    if (has_traffic(problem.collective)) {
      series_[task.series].scope.shape = shape_of(*problem.traffic);
    }
  }

  // One root of each speed class; within a node they are all alike.
  void list_tasks(const std::vector<Rank>& roots) {
    const auto classes = speed_classes(tuning_.platform);
    const bool has_classes = tuning_.platform.nodes() > 1 && classes.size() > 1;
    for (const Cell& cell : sweep_.cells()) {
      const bool by_class = has_classes && has_root(cell.collective);
      for (int index = 0; index < (by_class ? std::ssize(classes) : 1); ++index) {
        const auto root =
            by_class ? std::ranges::find_first_of(roots, classes[index]) : roots.begin();
        if (root == roots.end()) {
          continue;
        }
        const Rule scope{.collective = cell.collective,
                         .root_class = by_class ? std::optional{index + 1} : std::nullopt,
                         .pattern = sweep_.key(cell, *cell.variants[0], {}).pattern};
        const std::size_t series =
            std::ranges::find(series_, scope, &Series::scope) - series_.begin();
        if (series == series_.size()) {
          series_.push_back({scope});
        }
        tasks_.push_back({&cell, has_root(cell.collective) ? *root : 0, series,
                          sweep_.title(cell) + (by_class ? fmt::format(" root:{}", *root) : "")});
      }
    }
    std::ranges::stable_sort(tasks_, {}, &Task::series);
  }

  // Without what the checks of the cells tuned so far will take.
  Time time_to_spare() const { return session_->time_left() - time_for_checks_; }

  // Rank 0 alone asks the model, which spares the others' cores.
  std::vector<Candidate> candidates_for(const Task& task, const Problem& problem) const {
    std::string names;
    std::vector<Time> prices;
    if (ranks_.is_first()) {
      for (const auto& [name, price] : shortlist(task.cell->variants, problem, tuning_.platform)) {
        names += name + "\n";
        prices.push_back(price);
      }
    }
    const std::vector<std::string> lines = split(ranks_.broadcast_list(names), '\n');
    std::vector<Candidate> candidates;
    for (const Time price : ranks_.broadcast_list(prices)) {
      candidates.push_back({lines[candidates.size()], price});
    }
    return candidates;
  }

  void tune(const Task& task, int tasks_left) {
    Series& series = series_[task.series];
    if (cut_short_.contains(task.series) || time_to_spare() <= Time::zero()) {
      return;
    }
    Assignment assignment{.problem = sweep_.problem(*task.cell, task.root),
                          .previous = series.findings.empty() ? nullptr : &series.findings.back(),
                          .for_ompi_rules = !options_.ompi_rules.empty(),
                          .allows_hazards = options_.unsafe_ompi_rules};
    assignment.candidates = candidates_for(task, assignment.problem);
    assignment.bound = lower_bound(assignment.problem, tuning_.platform);
    assignment.limit = time_to_spare();
    assignment.fair_share = assignment.limit / tasks_left;
    std::optional<Finding> finding = tune_cell(*session_, assignment);
    if (!finding) {
      cut_short_.insert(task.series);
      return;
    }
    const auto won_in = finding->timings.find(finding->winner);
    finding->at_bound =
        won_in != finding->timings.end() && is_at_bound(won_in->second, assignment.bound);
    if (assignment.previous != nullptr) {
      finding->from = crossing(*assignment.previous, *finding, std::nullopt);
    }
    series.findings.push_back(*finding);
    note_shape(task, assignment.problem);
    time_for_checks_ += cost_of_check(*session_, *finding);
    collect_rules(/*is_finished=*/false);
    if (ranks_.is_first()) {
      files_.save_progress(tuning_);
      fmt::print(stderr, "[{}/{}] {}: {}, of {} measured\n", tasks_.size() - tasks_left + 1,
                 tasks_.size(), task.title, finding->winner, finding->timings.size());
    }
  }

  // Null if the cell was left out.
  Finding* finding_of(const Task& task) {
    std::vector<Finding>& findings = series_[task.series].findings;
    const auto found = std::ranges::find(findings, task.cell->size, &Finding::size);
    return found == findings.end() ? nullptr : &*found;
  }

  void place_boundaries() {
    for (const Task& task : tasks_) {
      Finding* const upper = finding_of(task);
      if (upper == nullptr || upper == series_[task.series].findings.data()) {
        continue;
      }
      const Finding& lower = *std::prev(upper);
      Cell between = *task.cell;
      const Bytes element_size = sweep_.reduction().element_size();
      between.size = midway(lower.size, upper->size) / element_size * element_size;
      std::optional<Finding> duel;
      if (lower.winner != upper->winner && lower.size < between.size &&
          between.size < upper->size) {
        const Problem problem = sweep_.problem(between, task.root);
        duel = hold_duel(*session_, problem, lower, *upper, time_to_spare());
      }
      upper->from = crossing(lower, *upper, duel);
    }
  }

  void collect_rules(bool is_finished) {
    tuning_.rules.clear();
    for (const Series& series : series_) {
      std::ranges::move(rules_of(series), std::back_inserter(tuning_.rules));
    }
    tuning_.unfinished = is_finished ? "" : format_unfinished(settings(), series_);
  }

  void report_gains() {
    std::vector<CheckedCell> cells;
    for (const Task& task : tasks_) {
      CheckedCell& cell = cells.emplace_back(CheckedCell{task.title, finding_of(task)});
      if (cell.finding != nullptr) {
        until_stopped([&] {
          cell.fresh = check_cell(*session_, sweep_.problem(*task.cell, task.root), *cell.finding);
        });
      }
    }
    const Time spent = from_us(options_.time_limit_seconds * 1e6) - session_->time_left();
    if (ranks_.is_first()) {
      fmt::print("{}Wrote {} rules to {} in {}.\n", format_gains(cells, was_stopped_),
                 tuning_.rules.size(), options_.output, format_time(spent));
    }
  }

  void report_trouble() const {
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
  TuningSession::Clock::time_point deadline_;
  Communicator ranks_;
  Sweep sweep_;
  Tuning tuning_;
  std::optional<TuningSession> session_;
  std::vector<Task> tasks_;
  std::vector<Series> series_;
  // Series whose next size did not fit into the time, so that no larger one will.
  std::set<std::size_t> cut_short_;
  Time time_for_checks_{};
  TuningFiles files_{options_};
  bool was_stopped_ = false;
};

}  // namespace

int execute(const TuneOptions& options) {
  return Tuner{options}.run();
}

}  // namespace collbench
