#include "collectives/engine/counts/local_plans.hpp"

namespace collbench {
namespace {

std::vector<int> raw_list(const Side& side, int ranks) {
  if (side.counts == nullptr) {
    return {side.count};
  }
  std::vector<int> list(side.counts, side.counts + ranks);
  list.insert(list.end(), side.displacements, side.displacements + ranks);
  return list;
}

bool lies_as_planned(const Side& side, const TypeShape& shape, const std::vector<Block>& blocks) {
  return shape.is_plain() && std::ranges::all_of(blocks, [&](const Block& block) {
           const int start = side.counts != nullptr ? side.displacements[block.peer] : 0;
           return start * shape.size == block.offset &&
                  count_for(side, block.peer) * shape.size == block.size;
         });
}

}  // namespace

LocalPlans::Entry& LocalPlans::entry_for(Rank root, const Traffic& own) {
  std::vector<Transfer> cells = own.transfers();
  for (const auto& entry : entries_) {
    if (entry->plan.key.root == root && entry->cells == cells) {
      return *entry;
    }
  }
  entries_.resize(std::min(entries_.size(), max_entries - 1));
  Entry& made = **entries_.insert(entries_.begin(), std::make_unique<Entry>());
  made.plan.key.root = root;
  made.cells = std::move(cells);
  return made;
}

void LocalPlans::remember(Entry& entry, const Arguments& call, const CallLayout& layout) const {
  const UsedSides used = layout.used;
  entry.layout = layout;
  entry.overlap = overlap_of(call);
  entry.send_type = call.send.type;
  entry.receive_type = call.receive.type;
  entry.send_list = used.send ? raw_list(call.send, ranks_) : std::vector<int>{};
  entry.receive_list = used.receive ? raw_list(call.receive, ranks_) : std::vector<int>{};
  const bool are_apart = !used.send || !used.receive || call.send.buffer != call.receive.buffer;
  entry.layout.is_direct =
      layout.has_stable_handles && are_apart && !used.input_is_in_output && !used.keeps_its_block &&
      (!used.send || lies_as_planned(call.send, layout.send, entry.plan.sent)) &&
      (!used.receive || lies_as_planned(call.receive, layout.receive, entry.plan.received));
}

}  // namespace collbench
