#include "benchmarks/run/run_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "benchmarks/run/warnings.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/supervision/abort_handler.hpp"

namespace collbench {
namespace {

bool is_later_part(const std::optional<Testbed>& testbed) {
  return testbed && testbed->series.part > 1;
}

bool is_fault(const Row& row) {
  return row.status == Status::wrong || row.status == Status::failed;
}

// Each pattern is kept at its largest size, which comes last.
void keep_matrix(Metadata& metadata, const CellResult& result) {
  const CaseKey& key = result.rows[0].key;
  std::erase_if(metadata.matrices, [&](const Metadata::Matrix& seen) {
    return seen.pattern == key.pattern && seen.traffic->ranks() == key.ranks;
  });
  std::vector<Transfer> transfers;
  for (const auto& [problem, members] : result.groups) {
    for (const auto& [from, to, size] : problem.traffic->transfers()) {
      transfers.push_back({members[from], members[to], size});
    }
  }
  metadata.matrices.push_back(
      {key.pattern, key.bytes, std::make_shared<Traffic>(key.ranks, std::move(transfers))});
}

// A throttle's links change from cell to cell, and are not the machine's.
void keep_network(Metadata& metadata, const NetworkView& network) {
  if (network.origin != NetworkOrigin::throttled &&
      std::ranges::count(metadata.networks, network.ranks, &NetworkView::ranks) == 0) {
    metadata.networks.push_back(network);
  }
}

}  // namespace

void check_run_outputs(const RunOptions& options, const std::optional<Testbed>& testbed) {
  const ResultPaths paths{options.output, options.samples, options.timeline};
  if (options.resume && (options.force || paths.metadata().empty())) {
    throw InputError(options.force
                         ? "--resume keeps the results and --force discards them: give one"
                         : "--resume needs the result file, named with -o");
  }
  if (testbed && testbed->series.parts > 1 && !options.benchmark.out.empty()) {
    throw InputError("each launch would overwrite the output of --benchmark_out");
  }
  std::error_code unreachable;
  const bool resumes = options.resume && std::filesystem::exists(paths.results, unreachable);
  if (options.resume && !resumes && has_content(paths.metadata())) {
    throw InputError(
        fmt::format("cannot resume: {} is gone, though {} is there; --force starts over",
                    paths.results, paths.metadata()));
  }
  std::vector<std::string> all = paths.all();
  all.push_back(options.benchmark.out);
  refuse_overwriting_inputs(all, options.sweep, options.config);
  for (const auto& output : {std::pair{"--output", paths.results},
                             {"--samples", paths.samples},
                             {"--timeline", paths.timeline},
                             {"--benchmark_out", options.benchmark.out}}) {
    options.sweep.config_lines.check({output.first},
                                     [&] { check_outputs({output.second}, /*may_exist=*/true); });
  }
  check_outputs({options.benchmark.out}, options.force || resumes);
  check_outputs(all, options.force || options.resume || is_later_part(testbed));
  // Before the lock creates the result file.
  for (const std::string& path : all) {
    check_outputs({path}, !options.resume || resumes || !has_content(path));
  }
}

RunRecorder::RunRecorder(const RunOptions& options, Metadata metadata,
                         const std::optional<Testbed>& testbed, const std::vector<CaseKey>& keys)
    : options_{options},
      paths_{options.output, options.samples, options.timeline},
      part_{metadata.part},
      cases_{keys.size()} {
  check_run_outputs(options, testbed);
  if (!paths_.metadata().empty()) {
    lock_.emplace(paths_.results);
  }
  if (options.resume) {
    earlier_ = resume_files(paths_, metadata, keys, *lock_);
  }
  cases_left_ = cases_ - earlier_.rows.size();
  progress_ = Progress{cases_left_};
  if (earlier_.continues) {
    fmt::print(stderr, "resuming {}: {} of {} cases are done\n", paths_.results,
               earlier_.rows.size(), cases_);
  }
  for (const std::string& note : earlier_.notes) {
    fmt::print(stderr, "note: {}\n", note);
  }
  if (cases_left_ > 0) {
    files_.emplace(paths_, std::move(metadata), earlier_.continues || is_later_part(testbed));
    warn(launch_warnings(files_->metadata().launch, testbed));
  }
}

RunRecorder::~RunRecorder() {
  clear_abort_handler();
}

ResumeAction RunRecorder::action(const CaseKey& key) const {
  const auto found = earlier_.rows.find(case_id(key));
  if (found == earlier_.rows.end()) {
    return ResumeAction::record;
  }
  return found->second.status == Status::ok ? ResumeAction::accompany : ResumeAction::leave;
}

CellObserver RunRecorder::begin_cell(const std::string& title, std::size_t cases) {
  progress_.begin_cell(title, cases);
  return {[this](const CaseKey& key) { leave_failure_of(key); },
          [this](double done) { progress_.update(done); }, clear_abort_handler};
}

void RunRecorder::leave_failure_of(const CaseKey& key) const {
  set_abort_handler([this, key](Ending ending) {
    if (action(key) != ResumeAction::record) {
      return;
    }
    std::string reason = cut_off_reason;
    if (ending == Ending::hung) {
      reason = fmt::format("hung: no call finished for {:g} s", options_.watchdog_seconds);
    } else if (earlier_.retried.contains(case_id(key))) {
      reason = "two launches in a row ended during this case";
    }
    files_->add_failure(key, reason);
  });
}

void RunRecorder::end_cell(const std::string& title, const std::vector<CaseKey>& keys,
                           CellResult result, Time clock_error) {
  const auto won_earlier = [&](const CaseKey& key) {
    return action(key) != ResumeAction::record &&
           earlier_.rows.at(case_id(key)).verdict == "winner";
  };
  const bool was_measured = !result.rows.empty();
  if (was_measured) {
    record(result, std::ranges::any_of(keys, won_earlier), clock_error);
  }
  std::vector<Row>& rows = cells_.emplace_back(FinishedCell{title}).rows;
  auto fresh = result.rows.begin();
  for (const CaseKey& key : keys) {
    rows.emplace_back(action(key) == ResumeAction::record ? *fresh++
                                                          : earlier_.rows.at(case_id(key)))
        .key = key;
  }
  if (was_measured && options_.benchmark.format.empty()) {
    fmt::print("{}", format_ranking(cells_.back()));
    std::fflush(stdout);
  }
}

// Leaves just the recorded rows in the result.
void RunRecorder::record(CellResult& result, bool has_winner, Time clock_error) {
  Metadata& metadata = files_->metadata();
  metadata.clock_error = std::max(metadata.clock_error, clock_error);
  const Collective collective = result.groups[0].problem.collective;
  if (has_traffic(collective) && !has_root(collective)) {
    keep_matrix(metadata, result);
  }
  if (result.network) {
    keep_network(metadata, *result.network);
  }
  warn(cell_warnings(result));
  for (Timeline& timeline : result.timelines) {
    if (action(timeline.key) == ResumeAction::record) {
      files_->add_timeline(std::move(timeline));
    }
  }
  for (std::size_t i = result.rows.size(); i-- > 0;) {
    if (action(result.rows[i].key) != ResumeAction::record) {
      result.rows.erase(result.rows.begin() + i);
      result.measurements.erase(result.measurements.begin() + i);
    } else if (has_winner && result.rows[i].verdict == "winner") {
      result.rows[i].verdict = "";
    }
  }
  files_->add_cell(result.rows, result.measurements);
  files_->sync();
  cases_left_ -= result.rows.size();
}

void RunRecorder::finish(Stop stop) {
  const char* const cause = stop == Stop::time_limit ? "time limit" : "signal";
  if (!files_) {
    const std::string path = paths_.metadata();
    replace_file(path, mark_completed(read_file(path, "the metadata", GiB), part_));
  } else if (stop == Stop::none) {
    files_->complete();
  } else {
    files_->stop(cause);
  }
  if (!cells_.empty()) {
    // Google Benchmark's JSON must have stdout to itself.
    fmt::print(options_.benchmark.format == "json" ? stderr : stdout, "{}", format_winners(cells_));
    std::fflush(stdout);
  }
  if (stop != Stop::none) {
    fmt::print(stderr, "stopped by {} {}: {} of {} cases are done{}\n",
               stop == Stop::time_limit ? "the" : "a", cause, cases_ - cases_left_, cases_,
               lock_ ? "; --resume measures the rest" : "");
  }
}

bool RunRecorder::has_faults() const {
  const auto has_fault = [](const FinishedCell& cell) {
    return std::ranges::any_of(cell.rows, is_fault);
  };
  return std::ranges::any_of(cells_, has_fault) ||
         std::ranges::any_of(earlier_.rows, [](const auto& row) { return is_fault(row.second); });
}

void RunRecorder::warn(const std::vector<std::string>& warnings) {
  std::vector<std::string>& given = files_->metadata().warnings;
  for (const std::string& warning : warnings) {
    if (std::ranges::find(given, warning) == given.end()) {
      given.push_back(warning);
      fmt::print(stderr, "warning: {}\n", warning);
    }
  }
}

}  // namespace collbench
