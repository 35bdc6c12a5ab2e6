#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/growing_files.hpp"

namespace collbench {

// The `reason` of a row that --resume tries once more. Files hold it, so it must never change.
inline constexpr const char* cut_off_reason =
    "the launch ended during this case: a rank failed, or it was stopped";

// An empty path means that the file is not wanted.
struct ResultPaths {
  std::string results;
  std::string samples;
  std::string timeline;

  // FILE.meta.json for FILE.csv.
  std::string metadata() const;
  std::vector<std::string> all() const { return {results, metadata(), samples, timeline}; }
  // One of the other paths, as seen from the folder of the results.
  std::string beside_results(const std::string& path) const;
};

// What rank 0 writes. Every call leaves the files whole. Failures are OutputErrors.
class ResultFiles {
 public:
  // `continued`: a later launch of a sweep, which adds to the files of the first.
  ResultFiles(ResultPaths paths, Metadata metadata, bool continued);

  // It is written with the next cell.
  void add_timeline(Timeline timeline) { timelines_.push_back(std::move(timeline)); }
  // The rows go last, so that all else about a row is there once the row is.
  void add_cell(const std::vector<Row>& rows, const std::vector<Measurement>& measurements);
  // For a case during which the launch ends. From any thread, while no other writes.
  void add_failure(const CaseKey& key, const std::string& reason) const;
  // Waits until the disk has what was added, so that it outlives the node.
  void sync() const;

  void complete();
  void stop(std::string cause);

  Metadata& metadata() { return metadata_; }

 private:
  void write_json();
  void write_metadata();
  void finish();

  ResultPaths paths_;
  Metadata metadata_;
  std::optional<GrowingCsv> results_;
  std::optional<GrowingCsv> samples_;
  std::optional<GrowingTimelines> timeline_file_;
  std::vector<Timeline> timelines_;
  std::string earlier_metadata_;
  // This launch's part of the file.
  std::string written_metadata_;
};

}  // namespace collbench
