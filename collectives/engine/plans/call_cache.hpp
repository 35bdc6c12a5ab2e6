#pragma once

#include <array>
#include <cstdint>

#include "collectives/base/random.hpp"
#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"

namespace collbench {

// Recent calls by their raw arguments, so that a repeat asks MPI nothing about its types.
// Ranks may differ in what they find here; that changes how soon they reach a plan, never which.
class CallCache {
 public:
  struct Signature {
    MPI_Datatype send_type{};
    MPI_Datatype receive_type{};
    MPI_Op op{};
    // Both counts, or a digest where there are lists of them.
    std::uint64_t counts = 0;
    int root = 0;
    // The collective, and how its buffers overlap. Never 0 for a call.
    int kind = 0;

    bool operator==(const Signature&) const = default;
  };

  struct CachedCall {
    Signature signature;
    ReadyPlan* plan = nullptr;
    CallLayout layout;
  };

  explicit CallCache(int ranks) : ranks_{ranks} {}

  [[gnu::always_inline]] const CachedCall* find(const Arguments& call) const {
    const Signature wanted = signature_of(call);
    const Set& set = sets_[index_of(wanted)];
    if (set[0].signature == wanted) {
      return &set[0];
    }
    return set[1].signature == wanted ? &set[1] : nullptr;
  }

  void add(const Arguments& call, ReadyPlan& plan, const CallLayout& layout) {
    const Signature signature = signature_of(call);
    Set& set = sets_[index_of(signature)];
    set = {CachedCall{signature, &plan, layout}, set[0]};
  }

  void clear() { sets_.fill({}); }

 private:
  // Two in each, so that two calls that alternate cannot keep evicting each other.
  using Set = std::array<CachedCall, 2>;
  static constexpr int index_bits = 4;

  // In a wrapper the collective is a constant, so only its own branches remain.
  [[gnu::always_inline]] Signature signature_of(const Arguments& call) const {
    const bool is_at_root = spec_of(call.collective).in_place == InPlace::root_keeps_its_block;
    const bool in_place = is_at_root ? call.receive.buffer == MPI_IN_PLACE : call.in_place();
    const int overlap = in_place ? 1 : call.send.buffer == call.receive.buffer ? 2 : 3;
    std::uint64_t counts = both(call.send.count, call.receive.count);
    if (has_shares(call.collective)) {
      counts = digest_of(call.receive, scramble(counts));
    }
    return {call.send.type, call.receive.type, call.op,
            counts,         call.root,         4 * static_cast<int>(call.collective) + overlap};
  }

  static std::uint64_t both(std::uint32_t high, std::uint32_t low) {
    return std::uint64_t{high} << 32 | low;
  }

  std::uint64_t digest_of(const Side& lists, std::uint64_t digest) const {
    for (Rank peer = 0; lists.counts != nullptr && peer < ranks_; ++peer) {
      const int start = lists.displacements != nullptr ? lists.displacements[peer] : -1;
      digest = scramble(digest + both(start, lists.counts[peer]) + 1);
    }
    return digest;
  }

  static std::size_t index_of(const Signature& call) {
    const auto mixed = static_cast<std::uint32_t>(31U * call.counts + 7U * (call.counts >> 32) +
                                                  131U * call.root + 1021U * call.kind);
    return (mixed * 0x9e3779b1U) >> (32 - index_bits);
  }

  int ranks_;
  std::array<Set, 1 << index_bits> sets_;
};

}  // namespace collbench
