// Preloaded into MPICH's ranks in the lab. They wait by polling their sockets, and would keep a
// shared core for a whole time slice. This gives it up after each poll that finds nothing.
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <sys/epoll.h>

static int yield_if_idle(int ready, int timeout) {
  if (ready == 0 && timeout == 0) {
    sched_yield();
  }
  return ready;
}

int epoll_wait(int epfd, struct epoll_event* events, int maxevents, int timeout) {
  return yield_if_idle(epoll_pwait(epfd, events, maxevents, timeout, NULL), timeout);
}

int poll(struct pollfd* fds, nfds_t nfds, int timeout) {
  const struct timespec span = {timeout / 1000, timeout % 1000 * 1000000L};
  return yield_if_idle(ppoll(fds, nfds, timeout < 0 ? NULL : &span, NULL), timeout);
}
