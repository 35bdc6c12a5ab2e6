#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "collectives/runtime/executor/compiled_schedule.hpp"
#include "collectives/runtime/executor/throttle.hpp"
#include "collectives/runtime/executor/workspace.hpp"
#include "collectives/runtime/runnable.hpp"

namespace collbench {

struct StepTimes {
  Time start{};
  Time end{};
};

// One call of a compiled schedule on MPI. Once done it can be started again, and then allocates
// nothing. Calls that overlap need an execution each, and all ranks must start them in one order.
class Execution final : public Runnable {
 public:
  explicit Execution(std::shared_ptr<const CompiledSchedule> compiled,
                     Workspace::Source scratch = Workspace::Source::own,
                     std::optional<Throttle> throttle = std::nullopt);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  // Waits for a call that is in flight.
  ~Execution() override;

  // Start and wait. As in MPI, it does not meet a call that another rank begins with start().
  void run(const Call& call) override;

  void start(const Call& call) override;
  // Both advance every execution of the process that is in flight.
  bool test() override;
  void wait() override;
  // For other waits of ours, on which a peer's execution may depend.
  static void advance_all();

  const Schedule& schedule() const { return compiled_->schedule; }
  // Makes later runs note when each step starts and ends on the local clock, which slows them.
  void record_times() { times_.resize(schedule().steps.size()); }
  const std::vector<StepTimes>& times() const { return times_; }

 private:
  class InFlight;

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

  void begin(const Call& call, int lane);
  // Without waiting. True once all steps are done.
  bool advance();
  // For the only execution in flight, which may block in MPI.
  void run_to_end();
  bool start_next_step();

  std::byte* address(Range range) const;
  void make_ready(StepId id);
  void start_step(StepId id);
  void work_locally(StepId id);
  void transfer_blocking(StepId id);
  void post(StepId id);
  void set_timer(Time deadline, StepId id);
  // The time left if the earliest timer is not due; otherwise it is fired.
  Time fire_timer();
  void await();
  bool collect(bool blocking);
  void finish(StepId id);

  std::shared_ptr<const CompiledSchedule> compiled_;
  // Of the compiled schedule, one indirection nearer.
  const Step* steps_;
  const CompiledSchedule::Envelope* envelopes_;
  MPI_Comm communicator_;
  Workspace workspace_;
  std::optional<Throttle> throttle_;

  Call call_;
  std::byte* scratch_ = nullptr;
  int tag_offset_ = 0;
  bool may_block_ = false;
  // Other threads advance it too, so these two are InFlight's to touch.
  bool is_in_flight_ = false;
  std::exception_ptr failure_;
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
