// Preloaded, it makes locks behave as on an SMB share: flock locks the whole file's range, and a
// write to a range that another descriptor has locked fails.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int descriptor, int operation) {
  struct flock whole = {.l_type = (operation & LOCK_UN) ? F_UNLCK : F_WRLCK};
  return fcntl(descriptor, F_OFD_SETLK, &whole);
}

ssize_t write(int descriptor, const void* data, size_t size) {
  struct stat file;
  if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    struct flock range = {.l_type = F_WRLCK, .l_len = file.st_size + (off_t)size};
    if (fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) {
      errno = EACCES;
      return -1;
    }
  }
  return syscall(SYS_write, descriptor, data, size);
}
