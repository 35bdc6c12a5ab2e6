#pragma once

#include <string>
#include <vector>

namespace collbench {

// Throws InputError unless every path can be written, no two are the same file, and none exists
// (or `may_exist`). Empty paths are passed over. It changes nothing.
void check_outputs(const std::vector<std::string>& paths, bool may_exist);

// Puts the text in the file's place in one step, so that a reader never finds half of it.
void replace_file(const std::string& path, const std::string& text);

// A file that grows by whole pieces, each handed to the system at once.
class GrowingFile {
 public:
  // Starts it anew with `header`, unless it is to be continued and has one.
  GrowingFile(std::string path, const std::string& header, bool continued);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  void append(const std::string& text) const;
  int descriptor() const { return descriptor_; }

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace collbench
