#include "harness/results/result_files.hpp"

#include <filesystem>

#include "collectives/base/text.hpp"
#include "harness/results/csv.hpp"

namespace collbench {

std::string ResultPaths::metadata() const {
  if (results.empty() || is_special(results)) {
    return "";
  }
  return std::filesystem::path{results}.replace_extension(".meta.json");
}

std::string ResultPaths::beside_results(const std::string& path) const {
  namespace fs = std::filesystem;
  if (results.empty() || path.empty()) {
    return "";
  }
  // A pipe has no place to be relative to.
  std::error_code nowhere;
  const fs::path relative =
      fs::proximate(fs::absolute(path), fs::absolute(results).parent_path(), nowhere);
  return nowhere || is_special(path) ? path : relative.string();
}

ResultFiles::ResultFiles(ResultPaths paths, Metadata metadata, bool continued)
    : paths_{std::move(paths)}, metadata_{std::move(metadata)} {
  metadata_.samples_file = paths_.beside_results(paths_.samples);
  metadata_.timeline_file = paths_.beside_results(paths_.timeline);
  if (continued && has_content(paths_.metadata())) {
    earlier_metadata_ = read_file(paths_.metadata(), "the metadata", GiB);
  }
  // In this order, no kill leaves old rows under new settings, or files without metadata.
  if (!paths_.results.empty()) {
    results_.emplace(paths_.results, result_header(), continued);
  }
  write_metadata();
  if (!paths_.samples.empty()) {
    samples_.emplace(paths_.samples, samples_header(), continued);
  }
  if (!paths_.timeline.empty()) {
    timeline_file_.emplace(paths_.timeline, continued);
  }
}

void ResultFiles::add_cell(const std::vector<Row>& rows,
                           const std::vector<Measurement>& measurements) {
  std::string result_text;
  std::string sample_text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    result_text += result_line(rows[i], metadata_.launch.id);
    sample_text += samples_ ? sample_lines(rows[i].key, measurements[i], metadata_.launch.id) : "";
  }
  if (samples_) {
    samples_->append(sample_text);
  }
  write_json();
  if (results_) {
    results_->append(result_text);
  }
}

void ResultFiles::add_failure(const CaseKey& key, const std::string& reason) const {
  if (results_) {
    results_->append(
        result_line({.key = key, .status = Status::failed, .reason = reason}, metadata_.launch.id));
  }
}

void ResultFiles::sync() const {
  if (samples_) {
    samples_->sync();
  }
  if (timeline_file_) {
    timeline_file_->sync();
  }
  if (results_) {
    results_->sync();
  }
}

void ResultFiles::complete() {
  metadata_.completed = true;
  finish();
}

void ResultFiles::stop(std::string cause) {
  metadata_.stopped_by = std::move(cause);
  finish();
}

void ResultFiles::finish() {
  write_json();
  if (timeline_file_) {
    timeline_file_->finish();
  }
}

void ResultFiles::write_json() {
  if (timeline_file_) {
    timeline_file_->append(timelines_, metadata_.launch.id);
  }
  timelines_.clear();
  write_metadata();
}

void ResultFiles::write_metadata() {
  const std::string path = paths_.metadata();
  if (path.empty()) {
    return;
  }
  if (std::string own = format_metadata(metadata_, ""); own != written_metadata_) {
    replace_file(path, format_metadata(metadata_, earlier_metadata_));
    written_metadata_ = std::move(own);
  }
}

}  // namespace collbench
