#include "harness/results/file_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "collectives/base/errors.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

// Ranks outlive a killed mpirun by a second or two.
constexpr int lock_attempts = 100;
constexpr int milliseconds_between_attempts = 50;
// SMB enforces locks, also against their holder's other descriptors. No data lies this far out.
constexpr off_t locked_byte = off_t{1} << 62;

}  // namespace

FileLock::FileLock(std::string path) : path_{std::move(path)} {
  for (int attempt = 1; !try_to_lock(); ++attempt) {
    close(descriptor_);
    if (attempt == lock_attempts) {
      throw InputError(fmt::format("another launch is still writing {}", path_));
    }
    poll(nullptr, 0, milliseconds_between_attempts);
  }
}

FileLock::~FileLock() {
  close(descriptor_);
}

bool FileLock::try_to_lock() {
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    refuse_writing(path_, errno);
  }
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = locked_byte;
  range.l_len = 1;
  if (fcntl(descriptor_, F_OFD_SETLK, &range) != 0) {
    return errno != EAGAIN && errno != EACCES;
  }
  // The holder may have replaced the file since it was opened.
  struct stat held {};
  struct stat named {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

void FileLock::replace_by(const std::string& draft) {
  FileLock next{draft};
  put_in_place(draft, path_);
  std::swap(descriptor_, next.descriptor_);
}

}  // namespace collbench
