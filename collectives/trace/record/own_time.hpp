#pragma once

#include "collectives/base/units.hpp"

// A stopwatch for each thread that stands still while the thread waits for a core. It shows the
// thread's CPU time, and the time for which it slept or waited for a file. Each call costs a system
// call, and a few more if the thread has lost its core since the last.
namespace collbench::trace {

void restart_own_time();
// Since this thread's last restart, or since it began.
Time own_time();

}  // namespace collbench::trace
