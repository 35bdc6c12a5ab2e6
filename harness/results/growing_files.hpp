#pragma once

#include <functional>
#include <string>

#include "harness/results/csv_columns.hpp"
#include "harness/results/json_files.hpp"
#include "harness/results/output_file.hpp"

// Files that grow cell by cell. To continue one drops what a killed launch left half written.
namespace collbench {

class GrowingCsv {
 public:
  GrowingCsv(const std::string& path, const std::string& header, bool continued);

  // The lines fit `header`, and go into the columns that the file has.
  void append(const std::string& lines) const { file_.append(theirs_.adopt(lines, ours_)); }
  void sync() const { file_.sync(); }

 private:
  GrowingFile file_;
  CsvColumns ours_;
  CsvColumns theirs_;
};

// Valid JSON after every append, yet never rewritten: an entry is a line.
class GrowingTimelines {
 public:
  GrowingTimelines(const std::string& path, bool continued);

  void append(const std::vector<Timeline>& timelines, const std::string& launch_id);
  void sync() const { file_.sync(); }
  // A pipe gets its closing brackets only now.
  void finish() const;

  // The text of a file of these entries.
  static std::string text_of(const std::vector<TimelineEntry>& entries);
  // Throws InputError.
  static std::vector<TimelineEntry> read(const std::string& path);

 private:
  bool is_empty_;
  GrowingFile file_;
};

}  // namespace collbench
