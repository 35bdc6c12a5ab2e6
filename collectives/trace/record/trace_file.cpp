#include "collectives/trace/record/trace_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "collectives/base/errors.hpp"

namespace collbench::trace {

// Not stdio, whose buffer a forked child would write a second time.
TraceFile::TraceFile(std::string path)
    : path_{std::move(path)},
      descriptor_{open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)} {
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot create {}: {}", path_, std::strerror(errno)));
  }
}

void TraceFile::flush() {
  for (std::size_t done = 0; done < used_ && failure_.empty();) {
    const ssize_t taken = write(descriptor_, &buffer_[done], used_ - done);
    if (taken > 0) {
      done += taken;
      written_ += taken;
    } else if (errno != EINTR) {
      note_failure();
    }
  }
  used_ = 0;
}

void TraceFile::close() {
  if (descriptor_ >= 0) {
    flush();
    // Network file systems report a full disk only here.
    if (::close(std::exchange(descriptor_, -1)) != 0 && failure_.empty()) {
      note_failure();
    }
  }
}

void TraceFile::remove() {
  close();
  unlink(path_.c_str());
}

void TraceFile::note_failure() {
  failure_ = fmt::format("cannot write {}: {}", path_, std::strerror(errno));
}

}  // namespace collbench::trace
