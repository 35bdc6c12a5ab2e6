#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/algorithms/registry.hpp"
#include "collectives/runtime/executor/compiled_schedule.hpp"
#include "collectives/runtime/executor/throttle.hpp"
#include "collectives/runtime/executor/workspace.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/runtime/runnable.hpp"

namespace collbench {

struct Tuning;

// Where a collective is to run. What is prepared there must not outlive the communicator.
struct RunContext {
  const Communicator& communicator;
  const Platform& platform;
  std::optional<Throttle> throttle;
  // For `auto`; may be null.
  const Tuning* tuning = nullptr;
  Workspace::Source scratch = Workspace::Source::own;
  CallMode mode = CallMode::blocking;
};

struct Prepared {
  std::unique_ptr<Runnable> runnable;
  // Both for a variant that is a schedule. Further executions can be made of the second.
  std::optional<Plan> plan;
  std::shared_ptr<const CompiledSchedule> compiled;
  // What was chosen, for the result row.
  std::string detail;
};

// Anything that can run a collective: one of our schedules, or the MPI library's own.
struct Variant {
  Collective collective = Collective::bcast;
  // Without parameters.
  std::string family;
  VariantKind kind = VariantKind::textbook;
  std::string description;
  Needs needs;
  // A throttle slows only messages that go through the executor.
  bool can_be_throttled = false;
  Parameters defaults;
  Parameters parameters;
  std::function<Prepared(const Problem&, const RunContext&, const Parameters&)> make;
  // Null for a variant that is no schedule.
  Planner planner = nullptr;
  // For one that is no schedule: throws Unsupported where `make` would. May be empty.
  std::function<void(const Problem&, const Platform&, const Parameters&)> check;
  std::optional<ForcedAlgorithm> forced;

  // With the parameters that differ from the defaults: "knomial:radix=8".
  std::string name() const { return family + format_parameters(parameters, defaults); }
  bool is_library() const {
    return kind == VariantKind::library || kind == VariantKind::library_forced;
  }

  // Whether a rank can prepare it from its own counts, without any other rank.
  bool is_local() const { return planner != nullptr && !needs.all_counts; }

  // Whether the problem is one for this variant. Needs no other rank. A summary cannot tell, and
  // gets the benefit of the doubt.
  bool serves(const Problem& problem, const Platform& platform) const;

  // Why it only blocks, on any MPI. Empty if it has every mode.
  std::string why_only_blocking() const;

  // Collective. The problem's traffic need hold only this rank's row and column.
  // Throws Unsupported on all ranks or on none.
  Prepared prepare(const Problem& problem, const RunContext& context) const;
};

// Collective: gives every rank the rows of all. That is 16 bytes for each block.
Problem with_all_counts(Problem problem, const Communicator& ranks);

}  // namespace collbench
