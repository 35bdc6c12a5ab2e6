#pragma once

#include <cstddef>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"
#include "collectives/runtime/executor/workspace.hpp"

namespace collbench {

// Runs a plan on any legal buffers. A side that already lies packed is not copied.
class Staging {
 public:
  void run(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout, Rank rank);

 private:
  const std::byte* packed_input(const ReadyPlan& plan, const Arguments& call,
                                const CallLayout& layout);

  Workspace input_{Workspace::Source::pool};
  Workspace output_{Workspace::Source::pool};
};

// Whether the CPU can reach the buffers that this rank's part of the call uses.
bool lies_in_host_memory(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);

}  // namespace collbench
