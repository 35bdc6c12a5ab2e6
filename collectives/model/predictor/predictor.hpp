#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/model/predictor/message.hpp"
#include "collectives/model/predictor/step_graph.hpp"
#include "collectives/schedule/schedule.hpp"

namespace collbench {

// Each adds to the one before it. docs/predicting.md has their formulas.
enum class Model : std::uint8_t {
  hockney,  // a start-up time and a rate
  loggp,    // CPU overheads and a gap between sends
  loggps,   // a handshake above the eager limit, and overheads that grow with size
  loggpo,   // progress that depends on being inside MPI
};

std::string name_of(Model model);
// Empty text gives the default. Throws InputError.
Model parse_model(std::string_view name);

struct PredictOptions {
  Model model = Model::loggpo;
  bool record_messages = false;
  bool record_step_ends = false;
  // Instead of the platform's.
  std::optional<Bytes> eager_limit;
  // When each rank enters the call, from 0 on. Empty: all at once.
  std::vector<Time> entries;
  // Long messages may be cut into so many packets in all, where that is finer than usual.
  std::int64_t packet_budget = 0;
  // If given, ranks take turns on the platform's shared cores, in an order drawn from this seed.
  // Otherwise each has a core.
  std::optional<std::uint64_t> turn_seed;
};

// What a rank's CPU did between its entry and its finish. For the rest it waited.
struct CpuUse {
  // In compute steps.
  Time compute{};
  // On messages, copies and combines.
  Time overhead{};
  // The part of its waiting in which a compute step was ready, but another rank had the core.
  Time wait_for_core{};
};

struct Prediction {
  // Of the last rank.
  Time finish{};
  std::vector<Time> rank_finish;
  std::vector<CpuUse> rank_cpu;
  // If asked for, in the order in which they end.
  std::vector<Message> messages;
  // If asked for: when each step was done, rank after rank.
  std::vector<Time> step_ends;
  // More waited at a switch port than Platform::port_queue: a real run would lose packets, and
  // no model here prices that.
  bool overflows_a_queue = false;
};

// The schedules wait for one another for ever.
struct Deadlock : std::logic_error {
  Deadlock(const std::string& what, std::vector<StepId> steps)
      : std::logic_error{what}, stuck_at{std::move(steps)} {}

  // Each rank's first step that is not done, or no_step.
  std::vector<StepId> stuck_at;
};

// Plays one schedule per rank on the platform. Equal arguments give equal results on any machine.
// Throws std::logic_error if a message has no counterpart, and Deadlock.
Prediction predict(const std::vector<Schedule>& schedules, const Platform& platform,
                   const PredictOptions& options = {});
// The same for steps that were never held as schedules.
Prediction predict_steps(StepGraph::Draft steps, const Platform& platform,
                         const PredictOptions& options);

}  // namespace collbench
