#include "collectives/runtime/mpi/clock.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ctime>

namespace collbench {
namespace {

std::atomic<bool> oversubscribed = false;

}  // namespace

void set_oversubscribed(bool is) {
  oversubscribed = is;
}

bool is_oversubscribed() {
  return oversubscribed;
}

void sleep_for(Time span) {
  // SMPI turns this call into simulated time.
  const timespec request{span.count() / 1'000'000'000, span.count() % 1'000'000'000};
  nanosleep(&request, nullptr);
}

#ifdef COLLBENCH_SIMULATED

bool time_is_simulated() {
  return true;
}

Time now() {
  return Time{std::llround(PMPI_Wtime() * 1e9)};
}

void relax(Time remaining) {
  // Every beat is a simulation event, so take few and still notice a message soon.
  sleep_for(std::min(remaining, std::max(remaining / 4, Time{1000})));
}

Time spin_until(Time deadline) {
  sleep_for(std::max(deadline - now(), Time::zero()));
  return now();
}

#else

bool time_is_simulated() {
  return false;
}

Time now() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

void relax(Time /*remaining*/) {
  if (oversubscribed) {
    sched_yield();
  }
}

Time spin_until(Time deadline) {
  Time time = now();
  for (; time < deadline; time = now()) {
    relax(deadline - time);
  }
  return time;
}

#endif

}  // namespace collbench
