#pragma once

#include <string>

namespace collbench {

// SimGrid exits with 0 after a deadlock or an abort. So each rank notes its start and its status in
// a file, and the launcher takes the exit status from there.
class ExitStatuses {
 public:
  // In the launcher, before the ranks start.
  explicit ExitStatuses(const std::string& folder);

  struct Result {
    int started = 0;
    int finished = 0;
    int highest_status = 0;
  };
  Result result() const;

  // In a rank.
  static void note_start();
  static void note_status(int status);

 private:
  std::string path_;
};

}  // namespace collbench
