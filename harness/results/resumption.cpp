#include "harness/results/resumption.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/hardware.hpp"
#include "harness/results/csv.hpp"
#include "harness/results/csv_reader.hpp"

namespace collbench {
namespace {

// A case and the launch that measured it.
using RowId = std::pair<std::string, std::string>;

void refuse_other_settings(Settings then, const Settings& now, const std::string& path) {
  if (const std::string kind = "node kind";
      then.contains(kind) && is_same_node_kind(then[kind], now.at(kind))) {
    then[kind] = now.at(kind);
  }
  Settings either = then;
  either.insert(now.begin(), now.end());
  std::vector<std::string> differences;
  for (const auto& setting : either) {
    // As JSON, since the file's went through that.
    const auto value_in = [&](const Settings& settings) {
      const auto found = settings.find(setting.first);
      return found == settings.end() ? "not set" : format_json_text(found->second);
    };
    if (value_in(then) != value_in(now)) {
      differences.push_back(
          fmt::format("{} was {} and is now {}", setting.first, value_in(then), value_in(now)));
    }
  }
  if (!differences.empty()) {
    throw InputError(
        fmt::format("cannot resume {} with other settings: {}. Repeat the first command, name "
                    "another file, or start over with --force instead of --resume",
                    path, join(differences, "; ")));
  }
}

void refuse_files_without_metadata(const ResultPaths& paths) {
  if (CsvReader results{paths.results, result_header()}; results.next()) {
    throw InputError(fmt::format("cannot resume {} without {}, which holds its settings",
                                 paths.results, paths.metadata()));
  }
  for (const std::string& path : {paths.samples, paths.timeline}) {
    check_outputs({path}, /*may_exist=*/!has_content(path));
  }
}

// Enters this part's rows into `found`, and returns the finished rows of all parts.
std::set<RowId> read_results(const std::string& path, const RecordedSweep& sweep, int part,
                             const std::vector<CaseKey>& keys, Resumption& found) {
  std::set<std::string> cases;
  for (const CaseKey& key : keys) {
    cases.insert(case_id(key));
  }
  std::set<RowId> finished;
  CsvReader results{path, result_header()};
  while (results.next()) {
    const auto [id, launch] = results.row_id();
    const Row row = results.row();
    if (!sweep.part_of_launch.contains(launch)) {
      results.refuse(fmt::format("the metadata knows of no launch '{}'", launch));
    }
    if (sweep.part_of_launch.at(launch) != part) {
      finished.emplace(id, launch);
    } else if (!cases.contains(id)) {
      results.refuse("it is no case of this sweep; has a spreadsheet changed its key columns?");
    } else if (row.reason == cut_off_reason) {
      found.retried.insert(id);
    } else if (found.rows.emplace(id, row).second) {
      finished.emplace(id, launch);
    } else {
      results.refuse("it repeats the case of an earlier line");
    }
  }
  if (results.ends_torn()) {
    found.notes.push_back(fmt::format("the last line of {} was unfinished and is dropped", path));
  }
  return finished;
}

bool has_leftovers(CsvReader lines, const std::set<RowId>& finished) {
  bool found = false;
  while (lines.next()) {
    found = found || !finished.contains(lines.row_id());
  }
  return found || lines.ends_torn();
}

// Returns the name of the copy.
std::string copy_finished(const std::string& path, const std::string& header,
                          const std::set<RowId>& finished) {
  CsvReader lines{path, header};
  const std::string draft = draft_of(path);
  const GrowingFile copy{draft, lines.header(), /*continued=*/false};
  std::string text;
  while (lines.next()) {
    text += finished.contains(lines.row_id()) ? lines.line() : "";
    if (std::ssize(text) > MiB) {
      copy.append(text);
      text.clear();
    }
  }
  copy.append(text);
  copy.sync();
  return draft;
}

}  // namespace

Resumption resume_files(const ResultPaths& paths, const Metadata& metadata,
                        const std::vector<CaseKey>& keys, FileLock& lock) {
  if (!has_content(paths.metadata())) {
    refuse_files_without_metadata(paths);
    return {};
  }
  const RecordedSweep sweep =
      parse_metadata(read_file(paths.metadata(), "the metadata", GiB), paths.metadata());
  refuse_other_settings(sweep.settings, metadata.settings, paths.results);
  Resumption found{.continues = true};
  const std::set<RowId> finished = read_results(paths.results, sweep, metadata.part, keys, found);
  const bool results_need_clearing = has_leftovers({paths.results, result_header()}, finished);
  const bool samples_need_clearing = has_leftovers({paths.samples, samples_header()}, finished);
  std::vector<TimelineEntry> timelines = GrowingTimelines::read(paths.timeline);
  std::erase_if(timelines, [&](const TimelineEntry& entry) {
    return !finished.contains({entry.case_id, entry.launch_id});
  });

  if (sweep.commit != built_from_commit()) {
    found.notes.push_back(
        fmt::format("the sweep's last launch was built from commit {}, this from {}", sweep.commit,
                    built_from_commit()));
  }
  for (const std::string& path : {paths.samples, paths.timeline}) {
    if (!path.empty() && !finished.empty() && !is_special(path) && !has_content(path)) {
      found.notes.push_back(fmt::format("{} is gone, and will hold only the new cases", path));
    }
  }
  if (results_need_clearing) {
    lock.replace_by(copy_finished(paths.results, result_header(), finished));
  }
  if (samples_need_clearing) {
    put_in_place(copy_finished(paths.samples, samples_header(), finished), paths.samples);
  }
  if (has_content(paths.timeline)) {
    replace_file(paths.timeline, GrowingTimelines::text_of(timelines));
  }
  return found;
}

}  // namespace collbench
