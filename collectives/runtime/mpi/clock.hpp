#pragma once

#include "collectives/base/units.hpp"

// All time and waiting go through here, so that SimGrid can replace them.
namespace collbench {

// Whether time is SimGrid's. A function, so that only clock.cpp differs between the two builds.
bool time_is_simulated();

// This rank's monotonic clock.
Time now();

// With more ranks than cores, a waiting rank must give its core away.
void set_oversubscribed(bool oversubscribed);
bool is_oversubscribed();

// One beat of a polling loop that has `remaining` to go.
void relax(Time remaining);

// Spins, because a sleep overshoots by tens of microseconds. MPI makes no progress meanwhile.
// Returns the time at which it stopped.
Time spin_until(Time deadline);

// Leaves the core to others for at least this long.
void sleep_for(Time span);

}  // namespace collbench
