#include "harness/supervision/watchdog.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "collectives/runtime/mpi/clock.hpp"
#include "harness/supervision/abort_handler.hpp"
#include "harness/supervision/stop_request.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Open MPI 4 lets SIGKILL follow SIGTERM after one second.
constexpr Time time_to_agree_on_stop = 700ms;
// Open MPI 5 leaves a quarter of one, which a rank that has long been stuck needs for its row.
constexpr Time long_stuck = 4s;
constexpr Time time_to_come_free = 50ms;
// Rank 0 holds the files, so the others step in only if it does not.
constexpr Time head_start_of_first_rank = 5s;

std::atomic<WallClock::time_point> latest_progress;

// Whether one of the events came about on the descriptor, or its other end was closed, in time.
bool wait_on(const Descriptor& descriptor, short events, Time most) {
  pollfd wanted{.fd = descriptor.number(), .events = events};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(std::min<Time>(most, 1h));
  return TEMP_FAILURE_RETRY(poll(&wanted, 1, static_cast<int>(milliseconds.count()))) > 0;
}

}  // namespace

class Watchdog::Thread {
 public:
  Thread(Time timeout, Rank rank) : timeout_{timeout}, rank_{rank} {
    announce_termination_on(bell_.writer.number());
  }

  ~Thread() {
    announce_termination_on(-1);
    bell_.writer.close();
    thread_.join();
  }

  void watch(std::string activity, int slack) {
    const std::scoped_lock lock{mutex_};
    note_progress();
    activity_ = std::move(activity);
    slack_ = slack;
  }

 private:
  Time grace_period() const { return rank_ == 0 ? 0s : head_start_of_first_rank; }

  void keep_watch() {
    while (!wait_on(bell_.reader, POLLIN, time_left())) {
    }
    // Woken by a signal or by the destructor; only the latter closes the pipe.
    if (!wait_on(bell_.reader, 0, grace() + grace_period())) {
      const std::scoped_lock lock{mutex_};
      const std::string when = activity_.empty() ? "" : " during " + activity_;
      end_launch(Ending::cut_off, rank_ == 0 ? "ended" + when + "; finished rows are kept" : "");
    }
  }

  Time grace() {
    const std::scoped_lock lock{mutex_};
    const bool is_stuck =
        !activity_.empty() && WallClock::now() - latest_progress.load() > long_stuck;
    return is_stuck ? time_to_come_free : time_to_agree_on_stop;
  }

  // Ends the launch if there is none.
  Time time_left() {
    const std::scoped_lock lock{mutex_};
    if (timeout_ == 0s) {
      return Time::max();
    }
    if (activity_.empty()) {
      return timeout_;
    }
    const Time left =
        latest_progress.load() + slack_ * timeout_ + grace_period() - WallClock::now();
    if (left <= 0s) {
      end_launch(Ending::hung,
                 fmt::format("{} hangs: no call has finished on rank {} for {} (--watchdog); "
                             "finished rows are kept",
                             activity_, rank_, format_time(slack_ * timeout_)));
    }
    return std::min(left, timeout_);
  }

  Time timeout_;
  Rank rank_;
  std::mutex mutex_;
  std::string activity_;
  int slack_ = 1;
  Pipe bell_ = open_pipe();
  std::thread thread_{[this] { keep_watch(); }};
};

Watchdog::Watchdog(Time timeout, Rank rank)
    : thread_{time_is_simulated() ? nullptr : std::make_unique<Thread>(timeout, rank)} {}

Watchdog::~Watchdog() = default;

void Watchdog::watch(std::string activity, int slack) {
  if (thread_) {
    thread_->watch(std::move(activity), slack);
  }
}

void Watchdog::rest() {
  watch("");
}

void Watchdog::note_progress() {
  latest_progress.store(WallClock::now(), std::memory_order_relaxed);
}

}  // namespace collbench
