#pragma once

#include <cstddef>
#include <optional>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/arguments/packed_reduction.hpp"
#include "collectives/engine/arguments/user_blocks.hpp"
#include "collectives/engine/plans/plan_cache.hpp"
#include "collectives/runtime/executor/workspace.hpp"

namespace collbench {

// Stands between any legal buffers and a plan, for one call at a time. A side that already lies
// packed is not copied.
class Staging {
 public:
  // Whether the CPU can reach the buffers that this rank's part of the call uses.
  bool lies_in_host_memory(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);

  // What to call the plan with.
  Call pack(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  // Once that call is done. It needs neither the plan nor the arguments any more.
  void unpack();

 private:
  void locate(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  Call pack_in_place(Bytes input_offset);
  Call pack_apart(const ReadyPlan& plan, bool may_overlap);

  UserBlocks sent_;
  UserBlocks received_;
  Workspace input_{Workspace::Source::pool};
  Workspace output_{Workspace::Source::pool};
  // Null where the plan writes to the caller's memory.
  std::byte* staged_output_ = nullptr;
  std::optional<PackedReduction> reduction_;
};

}  // namespace collbench
