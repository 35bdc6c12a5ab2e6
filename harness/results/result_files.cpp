#include "harness/results/result_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "collectives/schedule/text.hpp"
#include "harness/last_words.hpp"
#include "harness/results/csv.hpp"

namespace collbench {
namespace {

namespace fs = std::filesystem;

std::string text_so_far(const std::string& path) {
  return fs::exists(path) ? read_file(path, "the sweep's file", GiB) : "";
}

std::string relative_to(const std::string& results, const std::string& path) {
  if (results.empty() || path.empty()) {
    return "";
  }
  return fs::proximate(fs::absolute(path), fs::absolute(results).parent_path());
}

}  // namespace

std::string ResultPaths::metadata() const {
  if (results.empty() || (fs::exists(results) && !fs::is_regular_file(results))) {
    return "";
  }
  return fs::path{results}.replace_extension(".meta.json");
}

ResultFiles::ResultFiles(ResultPaths paths, Metadata metadata, bool continued)
    : paths_{std::move(paths)}, metadata_{std::move(metadata)} {
  metadata_.samples_file = relative_to(paths_.results, paths_.samples);
  metadata_.timeline_file = relative_to(paths_.results, paths_.timeline);
  if (continued) {
    earlier_metadata_ = text_so_far(paths_.metadata());
    earlier_timelines_ = text_so_far(paths_.timeline);
  }
  if (!paths_.results.empty()) {
    results_.emplace(paths_.results, result_header(), continued);
  }
  if (!paths_.samples.empty()) {
    samples_.emplace(paths_.samples, samples_header(), continued);
  }
  write_metadata();
}

void ResultFiles::add_cell(const std::vector<Row>& rows,
                           const std::vector<Measurement>& measurements) {
  withdraw_last_words();
  std::string result_text;
  std::string sample_text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    result_text += result_line(rows[i], metadata_.launch.id);
    sample_text += samples_ ? sample_lines(rows[i].key, measurements[i], metadata_.launch.id) : "";
  }
  if (results_) {
    results_->append(result_text);
  }
  if (samples_) {
    samples_->append(sample_text);
  }
}

void ResultFiles::note_running(const CaseKey& key) const {
  const Row row{.key = key,
                .status = Status::failed,
                .reason = "the launch ended during this case: a rank failed, or it was stopped"};
  leave_last_words(results_ ? results_->descriptor() : -1, result_line(row, metadata_.launch.id),
                   fmt::format("ended during {} {} at {} bytes; the cells before it are kept",
                               key.collective, key.variant, key.bytes));
}

void ResultFiles::complete() {
  if (!paths_.timeline.empty()) {
    replace_file(paths_.timeline, format_timelines(timelines_, earlier_timelines_));
  }
  metadata_.completed = true;
  write_metadata();
}

void ResultFiles::write_metadata() const {
  if (!paths_.metadata().empty()) {
    replace_file(paths_.metadata(), format_metadata(metadata_, earlier_metadata_));
  }
}

}  // namespace collbench
