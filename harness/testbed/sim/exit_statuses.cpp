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

constexpr const char* path_variable = "COLLBENCH_TESTBED_ROLL_CALL";
// Any other byte is a rank's exit status.
constexpr char started_mark = '+';

void append(char mark) {
  const Descriptor file{
      checked(open(variable(path_variable).c_str(), O_WRONLY | O_APPEND), "open the roll call")};
  checked(write(file.number(), &mark, 1), "sign the roll call");
}

}  // namespace

ExitStatuses::ExitStatuses(const std::string& folder) : path_{folder + "/roll-call"} {
  write_file(path_, "");
  set_variable(path_variable, path_);
}

ExitStatuses::Result ExitStatuses::result() const {
  Result result;
  for (const char mark : read_file(path_, "roll call", MiB)) {
    if (mark == started_mark) {
      ++result.started;
    } else {
      ++result.finished;
      result.highest_status = std::max<int>(result.highest_status, mark);
    }
  }
  return result;
}

void ExitStatuses::sign_in() {
  append(started_mark);
}

void ExitStatuses::sign_out(int status) {
  append(static_cast<char>(status >= 0 && status <= stopped_early + 1 ? status : 1));
}

}  // namespace collbench
