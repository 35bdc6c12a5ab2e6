#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"

namespace collbench {

// The last few plans of one variant, which this rank made from its own counts. Making one takes no
// other rank, so unlike in the PlanCache ranks may differ in what they find here.
class LocalPlans {
 public:
  struct Entry {
    ReadyPlan plan;
    // Of the call that last ran it.
    CallLayout layout;
    std::vector<Transfer> cells;
    // That call's raw arguments. A side's list has its counts and displacements, or its one count.
    MPI_Datatype send_type{};
    MPI_Datatype receive_type{};
    std::vector<int> send_list;
    std::vector<int> receive_list;
    int overlap = 0;
  };

  explicit LocalPlans(int ranks) : ranks_{ranks} {}

  // By the raw arguments alone, so that a repeat asks MPI nothing about its types.
  [[gnu::always_inline]] const Entry* find(const Arguments& call) const {
    for (const auto& entry : entries_) {
      const CallLayout& layout = entry->layout;
      if (layout.has_stable_handles && call.root == entry->plan.key.root &&
          overlap_of(call) == entry->overlap &&
          (!layout.used.send || is_same(call.send, entry->send_type, entry->send_list)) &&
          (!layout.used.receive ||
           is_same(call.receive, entry->receive_type, entry->receive_list))) {
        return entry.get();
      }
    }
    return nullptr;
  }

  // The entry for these counts. If it is new, it has no runnable yet and has replaced the oldest.
  Entry& entry_for(Rank root, const Traffic& own);
  // Once the entry has its plan.
  void remember(Entry& entry, const Arguments& call, const CallLayout& layout) const;
  void clear() { entries_.clear(); }

 private:
  static constexpr std::size_t max_entries = 8;

  [[gnu::always_inline]] static int overlap_of(const Arguments& call) {
    return (call.send.buffer == MPI_IN_PLACE ? 1 : 0) +
           (call.receive.buffer == MPI_IN_PLACE ? 2 : 0) +
           (call.send.buffer == call.receive.buffer ? 4 : 0);
  }

  [[gnu::always_inline]] bool is_same(const Side& side, MPI_Datatype type,
                                      const std::vector<int>& list) const {
    if (side.counts == nullptr || side.displacements == nullptr) {
      return side.type == type && list.size() == 1 && side.count == list[0];
    }
    int differences = 0;
    for (Rank peer = 0; peer < ranks_; ++peer) {
      differences |=
          (side.counts[peer] ^ list[peer]) | (side.displacements[peer] ^ list[ranks_ + peer]);
    }
    return side.type == type && differences == 0;
  }

  int ranks_;
  // The newest first.
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace collbench
