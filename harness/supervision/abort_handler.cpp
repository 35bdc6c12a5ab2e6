#include "harness/supervision/abort_handler.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <mutex>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// Far longer than the others need to notice a failure when they are not stuck.
constexpr std::chrono::seconds time_to_notice_failure{5};

std::mutex handler_mutex;
std::function<void(Ending)> abort_handler;

}  // namespace

void set_abort_handler(std::function<void(Ending)> handler) {
  const std::scoped_lock lock{handler_mutex};
  abort_handler = std::move(handler);
}

void clear_abort_handler() {
  set_abort_handler(nullptr);
}

void end_launch(Ending ending, const std::string& why) {
  // Never released: should the main thread come back to life, it must not write as well.
  handler_mutex.lock();
  try {
    if (abort_handler) {
      abort_handler(ending);
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "collbench: {}\n", error.what());
  }
  if (!why.empty()) {
    fmt::print(stderr, "collbench: {}\n", why);
  }
#ifdef MPICH
  // Its launcher leaves other hosts' ranks running if one merely exits, and on an abort it drops
  // the output that it has not yet passed on.
  sleep_for(std::chrono::milliseconds{300});
  PMPI_Abort(MPI_COMM_WORLD, 1);
#endif
  _exit(1);
}

AbortTimer::AbortTimer(const std::string& why) {
  // Simulated ranks share one process, and SimGrid finds a deadlock by itself.
  if (time_is_simulated()) {
    return;
  }
  countdown_ = std::async(std::launch::async, [why, met = met_.get_future()] {
    if (met.wait_for(time_to_notice_failure) == std::future_status::timeout) {
      end_launch(Ending::cut_off, why + "; the other ranks are stuck");
    }
  });
}

}  // namespace collbench
