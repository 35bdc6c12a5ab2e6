#pragma once

#include <string>

#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/native/arguments.hpp"

// Records the profile. Between its start and its end it sends no message.
namespace collbench::preload {

[[gnu::visibility("hidden")]] extern bool is_profiling;

std::string profile_setting();

// Both are collective over MPI_COMM_WORLD. At the end rank 0 writes the file and the summary.
void start_profiling();
void finish_profiling();

// Each is for a call that has just returned, in any thread.
void profile_collective(Time entered, const Arguments& call);
void profile_point_to_point(Time entered);
void profile_other_call(Time entered);

template <class Run, class Note>
[[gnu::always_inline]] inline int run_profiled(const Run& run, const Note& note) {
  const Time entered = is_profiling ? now() : Time{};
  const int code = run();
  if (is_profiling && code == MPI_SUCCESS) {
    note(entered);
  }
  return code;
}

void forget_profiled_communicator(MPI_Comm comm);

// Lasts while a communicator is being freed, after which its handle may come to mean another. The
// profiler forgets it at both ends: another thread may get it at once, and a callback may use it.
class FreedHandle {
 public:
  explicit FreedHandle(MPI_Comm comm) : comm_{comm} { forget(); }
  FreedHandle(const FreedHandle&) = delete;
  FreedHandle& operator=(const FreedHandle&) = delete;
  ~FreedHandle() { forget(); }

 private:
  void forget() const {
    if (comm_ != MPI_COMM_NULL && is_profiling) {
      forget_profiled_communicator(comm_);
    }
  }

  MPI_Comm comm_;
};

}  // namespace collbench::preload
