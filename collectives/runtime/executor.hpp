#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "collectives/runtime/communicator.hpp"
#include "collectives/runtime/handles.hpp"
#include "collectives/runtime/runnable.hpp"
#include "collectives/runtime/throttle.hpp"
#include "collectives/schedule/schedule.hpp"

namespace collbench {

struct StepTimes {
  Time start{};
  Time end{};
};

// Runs one rank's schedule on MPI. A run allocates nothing.
class Executor final : public Runnable {
 public:
  // The communicator must outlive the executor and carry no other messages.
  Executor(Schedule schedule, const Communicator& communicator, Bytes element_size,
           std::optional<Throttle> throttle = std::nullopt);

  void run(const Call& call) override;

  const Schedule& schedule() const { return schedule_; }
  // Makes later runs note when each step starts and ends on the local clock, which slows them.
  void record_times() { times_.resize(schedule_.steps.size()); }
  const std::vector<StepTimes>& times() const { return times_; }

 private:
  // First in, first out. Each step enters once a run, so it never wraps.
  struct Queue {
    std::vector<StepId> steps;
    std::size_t head = 0;
    std::size_t tail = 0;

    bool empty() const { return head == tail; }
    void push(StepId step) { steps[tail++] = step; }
    StepId pop() { return steps[head++]; }
  };

  // At its deadline a throttled send is posted; any other step is done.
  struct Timer {
    Time deadline;
    StepId step;

    auto operator<=>(const Timer&) const = default;
  };

  // A message as MPI counts it.
  struct Extent {
    int count;
    MPI_Datatype type;
  };

  Extent extent_of(Bytes size);
  std::byte* address(Range range) const;

  void make_ready(StepId id);
  void start(StepId id);
  void work_locally(StepId id);
  void transfer_blocking(StepId id);
  void post(StepId id);
  void set_timer(Time deadline, StepId id);
  void await();
  bool collect(bool blocking);
  void finish(StepId id);

  Schedule schedule_;
  MPI_Comm communicator_;
  Bytes element_size_;
  std::optional<Throttle> throttle_;
  Followers followers_;
  std::vector<StepId> first_steps_;
  std::vector<Extent> extents_;
  std::vector<OwnedType> oversize_types_;
  std::unique_ptr<std::byte[]> scratch_;
  bool holds_from_entry_ = false;

  Call call_;
  Time entry_{};
  std::size_t unfinished_ = 0;
  // Counts down to 0 during a run and is set back as its step starts.
  std::vector<int> waits_for_;
  // Messages and holds go before copies and combines, which would keep them waiting.
  Queue urgent_;
  Queue local_;
  std::vector<MPI_Request> requests_;
  std::vector<StepId> posted_;
  std::vector<int> completed_;
  std::vector<Timer> timers_;
  std::vector<StepTimes> times_;
};

}  // namespace collbench
