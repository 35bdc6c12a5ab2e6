#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/json_files.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {

// An empty path means that the file is not wanted.
struct ResultPaths {
  std::string results;
  std::string samples;
  std::string timeline;

  // FILE.meta.json for FILE.csv.
  std::string metadata() const;
  std::vector<std::string> all() const { return {results, metadata(), samples, timeline}; }
};

// What rank 0 writes. Every call leaves the files whole. Failures are InputErrors.
class ResultFiles {
 public:
  // `continued`: a later launch of a sweep, which adds to the files of the first.
  ResultFiles(ResultPaths paths, Metadata metadata, bool continued);

  void add_cell(const std::vector<Row>& rows, const std::vector<Measurement>& measurements);
  void add_timeline(Timeline timeline) { timelines_.push_back(std::move(timeline)); }
  // Should the launch be ended before the next add_cell, this case is recorded as failed.
  void note_running(const CaseKey& key) const;
  void complete();

  Metadata& metadata() { return metadata_; }

 private:
  void write_metadata() const;

  ResultPaths paths_;
  Metadata metadata_;
  std::optional<GrowingFile> results_;
  std::optional<GrowingFile> samples_;
  std::vector<Timeline> timelines_;
  std::string earlier_metadata_;
  std::string earlier_timelines_;
};

}  // namespace collbench
