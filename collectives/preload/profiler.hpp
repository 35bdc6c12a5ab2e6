#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "collectives/profile/call_logger.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/native/arguments.hpp"

namespace collbench::preload {

// Turns this rank's MPI calls into its log. Any thread may use it.
class Profiler {
 public:
  // The program's time counts from here.
  explicit Profiler(int world_size);

  Time started() const { return started_; }

  void add_collective(Time entered, Time left, const Arguments& call);
  void add_point_to_point(Time time) { add_to(point_to_point_, time); }
  void add_other_call(Time time) { add_to(other_mpi_, time); }
  void forget(MPI_Comm comm);

  // Its times count from started().
  RankLog finish();

 private:
  std::unique_lock<std::mutex> lock();
  void add_to(std::atomic<Time::rep>& sum, Time time) const;
  const std::optional<CallLogger::Membership>& membership_of(MPI_Comm comm);

  bool has_threads_ = false;
  std::mutex mutex_;
  CallLogger logger_;
  std::unordered_map<MPI_Comm, std::optional<CallLogger::Membership>> memberships_;
  std::vector<Bytes> counts_;
  std::atomic<Time::rep> point_to_point_ = 0;
  std::atomic<Time::rep> other_mpi_ = 0;
  Time started_ = now();
};

}  // namespace collbench::preload
