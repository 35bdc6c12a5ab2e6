#pragma once

#include <string>
#include <vector>

namespace collbench {

// Throws InputError unless every path can be written, no two are the same file, and none exists
// (or `may_exist`). Empty paths are passed over. It neither opens nor makes any of them.
void check_outputs(const std::vector<std::string>& paths, bool may_exist);

// Whether it is a device, a pipe or the like.
bool is_special(const std::string& path);
// Whether it is a plain file and not empty.
bool has_content(const std::string& path);
// Throws InputError, for a file that is found unwritable before any work. What follows here
// throws OutputError.
[[noreturn]] void refuse_writing(const std::string& path, int error);

// Where a file's next version is prepared, and the one step that makes it the file.
std::string draft_of(const std::string& path);
void put_in_place(const std::string& draft, const std::string& path);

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
  // Removes the last bytes. False for a file that cannot, such as a pipe.
  bool take_back(std::size_t size) const;
  void sync() const;

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace collbench
