#include "collectives/trace/record/own_time.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <optional>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench::trace {
namespace {

// Less than any sleep, and more than two clocks that are read in turn differ by.
constexpr Time shortest_absence = std::chrono::microseconds{20};
constexpr int max_readings = 4;

Time thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + Time{time.tv_nsec};
}

// For how long this thread has been ready to run without a core. 0 if the kernel does not say.
Time time_in_run_queue() {
  char text[80] = "";
  long long nanoseconds = 0;
  if (const int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC); file >= 0) {
    if (read(file, text, sizeof text - 1) > 0) {
      std::sscanf(text, "%*s %lld", &nanoseconds);
    }
    close(file);
  }
  return Time{nanoseconds};
}

long count_sleeps() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

class OwnClock {
 public:
  Time read() {
    Time cpu = thread_cpu_time();
    // The thread may lose its core again while it asks why it did.
    for (int reading = 0; reading < max_readings; ++reading) {
      const Time absent = now() - cpu;
      if (last_ && absent - last_->absent < shortest_absence) {
        break;
      }
      const Absences fresh{absent, time_in_run_queue(), count_sleeps()};
      cpu = thread_cpu_time();
      if (now() - cpu - absent < shortest_absence) {
        account_for(fresh);
      }
    }
    return cpu + asleep_;
  }

 private:
  struct Absences {
    // The wall clock's lead over the CPU's.
    Time absent;
    Time queued;
    long sleeps;
  };

  void account_for(const Absences& fresh) {
    // Without a sleep, the rest went to a hypervisor or a CPU quota.
    if (last_ && fresh.sleeps > last_->sleeps) {
      asleep_ += std::max(fresh.absent - last_->absent - (fresh.queued - last_->queued), Time{});
    }
    last_ = fresh;
  }

  std::optional<Absences> last_;
  Time asleep_{};
};

thread_local OwnClock own_clock;
thread_local Time own_restart{};

}  // namespace

void restart_own_time() {
  own_restart = own_clock.read();
}

Time own_time() {
  return own_clock.read() - own_restart;
}

}  // namespace collbench::trace
