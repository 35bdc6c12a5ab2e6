#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace collbench::trace {

// What is known about the program's live requests or matched messages. `Entry` has a `number` that
// grows with time.
//
// A handle may have several entries. Open MPI gives all sends that finish at once the same request,
// and a thread may be handed a request that another has completed but not yet recorded. So a call
// means the newest entry of those that were there when it began.
template <class Handle, class Entry>
class HandleTable {
 public:
  void add(Handle handle, const Entry& entry) { entries_[handle].push_back(entry); }

  Entry* find(Handle handle, std::int64_t newest) {
    const auto known = entries_.find(handle);
    if (known != entries_.end()) {
      for (auto entry = known->second.rbegin(); entry != known->second.rend(); ++entry) {
        if (entry->number <= newest) {
          return &*entry;
        }
      }
    }
    return nullptr;
  }

  void remove(Handle handle, const Entry* entry) {
    std::vector<Entry>& same = entries_[handle];
    same.erase(same.begin() + (entry - same.data()));
    if (same.empty() && entries_.size() > handles_kept) {
      entries_.erase(handle);
    }
  }

 private:
  // MPI reuses its handles, so keeping some spares an allocation for each request.
  static constexpr std::size_t handles_kept = 1024;

  std::unordered_map<Handle, std::vector<Entry>> entries_;
};

}  // namespace collbench::trace
