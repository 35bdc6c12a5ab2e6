#pragma once

#include <string>

namespace collbench {

// Keeps a second launch from writing to a file. The system lifts it however its holder ends.
class FileLock {
 public:
  // Creates the file if need be, and waits some seconds for a launch that is dying.
  // Throws InputError. Where the file system has no locks, it holds none.
  explicit FileLock(std::string path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // Moves `draft` into the file's place without a moment in which neither is locked.
  void replace_by(const std::string& draft);

 private:
  bool try_to_lock();

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace collbench
