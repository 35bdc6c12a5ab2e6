#pragma once

#include <string>

namespace collbench {

// SimGrid exits with 0 after a deadlock or an abort. So each rank signs in and out in a file,
// and the launcher takes the exit status from there.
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
  static void sign_in();
  static void sign_out(int status);

 private:
  std::string path_;
};

}  // namespace collbench
