#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "collectives/engine/adaptation/call_time_monitor.hpp"
#include "collectives/engine/arguments/datatypes.hpp"
#include "collectives/engine/pass_reason.hpp"
#include "collectives/runtime/native/library_variants.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// What all ranks know of a call.
struct PlanKey {
  Collective collective = Collective::bcast;
  Rank root = 0;
  Bytes bytes = 0;
  Bytes element_size = 1;
  bool commutative = true;
  bool in_place = false;
  // A digest of all ranks' counts, where they differ by rank or by pair.
  std::uint64_t pattern = 0;
  Arithmetic arithmetic = Arithmetic::exact;

  std::uint64_t digest() const;
  bool operator==(const PlanKey&) const = default;
};

struct ReadyPlan {
  static constexpr std::int64_t never = INT64_MAX;

  PlanKey key;
  // Null where the MPI library's own collective was chosen.
  std::unique_ptr<Runnable> runnable;
  PassReason why_passed_on = PassReason::library_chosen;
  std::string variant = library_variant_name;
  VariantKind kind = VariantKind::library;
  // Where the variant is a schedule.
  std::shared_ptr<const CompiledSchedule> compiled;
  // This rank's non-empty blocks. On a side with just one, its peer is the rank itself.
  std::vector<Block> sent;
  std::vector<Block> received;
  // Where in its output the plan expects this rank's input, if it does.
  std::optional<Bytes> input_in_output;
  // The most memory that it holds on any rank.
  Bytes footprint = 0;
  std::int64_t last_used = 0;
  // After so many more calls, the next one decides anew between us and the MPI library.
  std::int64_t calls_until_review = never;
  // Until then it only stands in for the plan.
  bool awaits_choice = false;
  // On this rank, since the last review.
  bool had_dear_arguments = false;
  // Holds the runnable while the calls' arguments are dear.
  std::unique_ptr<Runnable> paused;
  // Present where adaptation times it.
  std::unique_ptr<CallTimeMonitor> monitor;
};

// Drops the plan used longest ago. It reads only what all ranks share, so all drop the same.
class PlanCache {
 public:
  static constexpr std::size_t max_plans = 1024;
  static constexpr Bytes max_bytes = 256 * MiB;

  [[gnu::always_inline]] ReadyPlan* find(const PlanKey& key) {
    return last_found_ != nullptr && last_found_->key == key ? last_found_ : look_up(PlanKey{key});
  }
  // The plan must be no larger than the cache. Pointers to other plans are void afterwards.
  ReadyPlan& insert(std::unique_ptr<ReadyPlan> plan);
  void erase(PlanKey key);
  void clear();

  std::size_t size() const { return plans_.size(); }
  Bytes bytes() const { return bytes_; }

 private:
  struct Hash {
    std::size_t operator()(const PlanKey& key) const { return key.digest(); }
  };

  ReadyPlan* look_up(const PlanKey& key);

  ReadyPlan* last_found_ = nullptr;
  std::unordered_map<PlanKey, std::unique_ptr<ReadyPlan>, Hash> plans_;
  Bytes bytes_ = 0;
};

}  // namespace collbench
