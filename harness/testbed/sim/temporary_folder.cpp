#include "harness/testbed/sim/temporary_folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

std::string make_folder() {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view{"/._-"}.find(letter) != std::string::npos;
  };
  const std::string wanted = variable("TMPDIR");
  const std::string parent =
      wanted.starts_with('/') && std::ranges::all_of(wanted, is_plain) ? wanted : "/tmp";
  std::string path = parent + "/collbench-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw InputError("cannot make a folder in " + parent + ": set TMPDIR to a writable one");
  }
  return path;
}

}  // namespace

TemporaryFolder::TemporaryFolder()
    : path_{make_folder()}, in_use_{open_pipe()}, remover_{checked(fork(), "start a process")} {
  if (remover_ == 0) {
    setsid();  // Out of reach of Ctrl-C.
    in_use_.writer.close();
    char none = 0;
    if (TEMP_FAILURE_RETRY(read(in_use_.reader.number(), &none, 1)) == 0) {
      execl("/bin/rm", "rm", "-rf", path_.c_str(), nullptr);
    }
    _exit(1);
  }
  // Programs started from now on hold the pipe too, so none is still writing at the removal.
  fcntl(in_use_.writer.number(), F_SETFD, 0);
}

TemporaryFolder::~TemporaryFolder() {
  in_use_.writer.close();
  waitpid(remover_, nullptr, 0);
}

}  // namespace collbench
