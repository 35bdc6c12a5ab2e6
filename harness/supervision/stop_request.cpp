#include "harness/supervision/stop_request.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <tuple>

namespace collbench {
namespace {

constexpr int stop_signals[] = {SIGTERM, SIGINT, SIGUSR1};

std::atomic<bool> was_signalled = false;
std::atomic<int> termination_bell = -1;
std::optional<WallClock::time_point> stop_deadline;

void note_stop_signal(int signal) {
  const int interrupted_error = errno;
  was_signalled = true;
  if (const int bell = termination_bell; bell >= 0 && signal != SIGUSR1) {
    std::ignore = write(bell, "!", 1);
  }
  errno = interrupted_error;
}

}  // namespace

StopRequests::StopRequests(std::optional<WallClock::time_point> deadline) {
  stop_deadline = deadline;
  was_signalled = false;
  for (const int signal : stop_signals) {
    std::signal(signal, note_stop_signal);
  }
}

StopRequests::~StopRequests() {
  for (const int signal : stop_signals) {
    std::signal(signal, SIG_DFL);
  }
  stop_deadline.reset();
  was_signalled = false;
}

Stop wanted_stop() {
  if (was_signalled) {
    return Stop::signal;
  }
  return stop_deadline && WallClock::now() >= *stop_deadline ? Stop::time_limit : Stop::none;
}

void stop_if_wanted(const Communicator& ranks) {
  const auto cause = static_cast<Stop>(ranks.max(static_cast<std::int64_t>(wanted_stop())));
  if (cause != Stop::none) {
    throw Stopped{cause};
  }
}

void announce_termination_on(int descriptor) {
  termination_bell = descriptor;
}

}  // namespace collbench
