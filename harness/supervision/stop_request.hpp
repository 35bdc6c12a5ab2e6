#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "collectives/runtime/mpi/communicator.hpp"

// A run that is asked to stop does so between two calls, on all ranks at once.
namespace collbench {

// The user's time, also in a simulation.
using WallClock = std::chrono::steady_clock;

// Of two causes, the later one here is reported.
enum class Stop : std::int32_t { none, time_limit, signal };

// Thrown on all ranks.
class Stopped : public std::runtime_error {
 public:
  explicit Stopped(Stop cause) : std::runtime_error{"stopped"}, cause_{cause} {}
  Stop cause() const { return cause_; }

 private:
  Stop cause_;
};

// While it lives, SIGTERM, SIGINT, SIGUSR1 and the deadline ask for a stop.
class StopRequests {
 public:
  explicit StopRequests(std::optional<WallClock::time_point> deadline);
  StopRequests(const StopRequests&) = delete;
  StopRequests& operator=(const StopRequests&) = delete;
  ~StopRequests();
};

// What this rank has been asked.
Stop wanted_stop();
// Collective. Throws Stopped if any rank has been asked.
void stop_if_wanted(const Communicator& ranks);

// The signals that SIGKILL may follow also write a byte to this descriptor; -1 for none.
void announce_termination_on(int descriptor);

}  // namespace collbench
