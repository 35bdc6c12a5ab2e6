#pragma once

#include <array>
#include <cstdint>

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
    int send_count = 0;
    int receive_count = 0;
    int root = 0;
    // The collective, and whether the input is in the output. Never 0 for a call.
    int kind = 0;

    bool operator==(const Signature&) const = default;
  };

  struct CachedCall {
    Signature signature;
    ReadyPlan* plan = nullptr;
    CallLayout layout;
  };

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

  [[gnu::always_inline]] static Signature signature_of(const Arguments& call) {
    const int overlap = call.in_place() ? 1 : call.send.buffer == call.receive.buffer ? 2 : 3;
    return {call.send.type,
            call.receive.type,
            call.op,
            call.send.count,
            call.receive.count,
            call.root,
            4 * static_cast<int>(call.collective) + overlap};
  }

  static std::size_t index_of(const Signature& call) {
    const std::uint32_t mixed =
        31U * call.receive_count + 7U * call.send_count + 131U * call.root + 1021U * call.kind;
    return (mixed * 0x9e3779b1U) >> (32 - index_bits);
  }

  std::array<Set, 1 << index_bits> sets_;
};

}  // namespace collbench
