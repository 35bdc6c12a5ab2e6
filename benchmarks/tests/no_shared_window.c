// Preloaded, it denies collbench its shared-memory window and leaves MPI its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

int shm_open(const char* name, int flags, mode_t mode) {
  if (strstr(name, "/collbench-") == name) {
    errno = EACCES;
    return -1;
  }
  int (*next)(const char*, int, mode_t) = dlsym(RTLD_NEXT, "shm_open");
  return next(name, flags, mode);
}
