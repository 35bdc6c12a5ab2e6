#include "harness/testbed/sim/exit_statuses.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "collectives/base/text.hpp"
#include "collectives/base/units.hpp"
#include "harness/testbed/process.hpp"
#include "harness/testbed/testbed.hpp"

namespace collbench {
namespace {

constexpr const char* path_variable = "COLLBENCH_TESTBED_STATUS_FILE";
// Any other byte is a rank's exit status.
constexpr char started_mark = '+';

void append(char mark) {
  const Descriptor file{checked(open(variable(path_variable).c_str(), O_WRONLY | O_APPEND),
                                "open the file of exit statuses")};
  checked(write(file.number(), &mark, 1), "write the file of exit statuses");
}

}  // namespace

ExitStatuses::ExitStatuses(const std::string& folder) : path_{folder + "/exit-statuses"} {
  write_file(path_, "");
  set_variable(path_variable, path_);
}

ExitStatuses::Result ExitStatuses::result() const {
  Result result;
  for (const char mark : read_file(path_, "the file of exit statuses", MiB)) {
    if (mark == started_mark) {
      ++result.started;
    } else {
      ++result.finished;
      result.highest_status = std::max<int>(result.highest_status, mark);
    }
  }
  return result;
}

void ExitStatuses::note_start() {
  append(started_mark);
}

void ExitStatuses::note_status(int status) {
  append(static_cast<char>(status >= 0 && status <= stopped_early + 1 ? status : 1));
}

}  // namespace collbench
