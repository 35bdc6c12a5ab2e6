#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "collectives/base/random.hpp"
#include "collectives/model/predictor/cpus.hpp"
#include "collectives/model/predictor/events.hpp"

namespace collbench {

// Ranks that take turns on fewer cores, as those of the lab do.
//
// In its turn a rank goes on with its program until it must wait. It then reads what has arrived
// and yields, so it acts on what it read only in its next turn. A computation yields after a slice.
// The next rank is chosen as by Linux's EEVDF: of those that have not used more of the core than
// the mean, the one with the earliest deadline, even if it only spins.
class SharedCores {
 public:
  using Handler = std::function<void(const Event&)>;

  // `handle` gets each event that was held back, once its rank's turn has come.
  SharedCores(const Platform& platform, std::uint64_t seed, EventQueue& events, Cpus& cpus,
              Handler handle);

  // The end of one of the rank's steps, or its entry.
  void hold_step(Rank rank, const Event& event);
  // Something that the rank learns of only by polling.
  void hold_message(Rank rank, const Event& event);
  void compute(Rank rank, std::int32_t step, Time span, Time now);
  // For the event of this name.
  void turn(int core, Time now);

 private:
  struct Computation {
    std::int32_t step;
    Time left;
    Time slice;
    // Since when it has waited for the core.
    Time paused;
  };

  struct Process {
    int core = 0;
    // Both count its own time on the core.
    Time used{};
    Time deadline{};
    std::vector<Event> steps;
    std::vector<Event> messages;
    std::vector<Computation> computations;

    bool spins() const { return steps.empty() && messages.empty() && computations.empty(); }
  };

  struct Core {
    std::vector<Rank> ranks;
    Rank running = no_rank;
    // While all its ranks spin and have used it equally, no turns are played.
    bool is_played = false;
  };

  void wake(Rank rank, Time now);
  void draw_deadline(Process& process);
  Time poll_time(Rank rank) const;
  Time mean_used(const Core& core) const;
  bool is_settled(const Core& core) const;
  Rank choose(const Core& core) const;
  void release(std::vector<Event>& held, Time now);
  bool run_slice(Rank rank, Time now);

  const Platform& platform_;
  EventQueue& events_;
  Cpus& cpus_;
  Handler handle_;
  Random random_;
  std::vector<Process> processes_;
  std::vector<Core> cores_;
};

}  // namespace collbench
