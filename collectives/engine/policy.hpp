#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/call_counts.hpp"
#include "collectives/engine/payback/deferred_calibration.hpp"
#include "collectives/engine/settings.hpp"
#include "collectives/selection/choice.hpp"
#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {

// Which variant serves which call. It is the same on all ranks, and never changes.
class Policy {
 public:
  // Collective. If the settings are wrong on any rank, or differ, rank 0 says why and the policy
  // passes everything on.
  Policy(const Settings& settings, Communicator& ranks);

  // Follows a tuning of these very ranks, which must all bring the same. For `tune` to time the
  // engine with.
  explicit Policy(Tuning tuning);

  bool was_refused() const { return refused_; }
  bool reports() const { return reports_; }
  bool adapts() const { return adapts_; }
  // If so, the ranks must agree at each call that all its buffers are in host memory.
  bool expects_device_buffers() const { return expects_device_buffers_; }
  bool has_threads() const { return has_threads_; }
  // False where every call would go to the MPI library.
  const ByCollective<bool>& steered() const { return steered_; }
  // The same for one communicator, by its platform.
  ByCollective<bool> steered_on(const Platform& platform) const;

  // Whether calls may be left to the MPI library until they have paid for our work. Whoever forces
  // a variant or asks for adaptation gets it at once.
  const ByCollective<bool>& may_wait() const { return may_wait_; }
  // The same for all calls that it steers.
  bool lets_calls_wait() const { return lets_calls_wait_; }
  // If so, the model is never asked.
  bool has_only_rules() const { return tuning_ && !tuning_->asks_model; }
  // Whether `choose` would play candidates through the model, which takes far longer than a rule.
  bool needs_pricing(const Problem& problem, const Platform& platform) const;

  // Null unless the platform has only nominal speeds, and calls between nodes wait for real ones.
  DeferredCalibration* deferred_calibration() const { return deferred_calibration_.get(); }
  const Platform& platform() const { return platform_; }
  // Nothing unless a file gave it.
  std::optional<Platform> given_platform() const;
  Platform platform_of(const std::vector<Rank>& members) const;
  // Nothing for the MPI library's own choice.
  std::optional<Variant> choose(const Problem& problem, const Platform& platform) const;
  // The variant, perhaps the library's, if that is the same whatever a call's counts and root.
  std::optional<Variant> choose_for_any_counts(Collective collective,
                                               const Platform& platform) const;

 private:
  void read(const Settings& settings, const Communicator& ranks);
  void read_forced(const std::string& list);
  void set_up(const Settings& settings, Communicator& ranks);
  void fill_tables();
  bool is_chosen(Collective collective) const;
  bool steers(Collective collective) const;
  SelectionMode selection_mode() const;

  bool refused_ = false;
  bool reports_ = false;
  bool adapts_ = false;
  bool has_threads_ = false;
  bool can_force_ = false;
  bool expects_device_buffers_ = false;
  // For the collectives that are not forced.
  bool chooses_ = false;
  ByCollective<std::optional<Variant>> forced_;
  std::optional<Tuning> tuning_;
  Platform platform_;
  std::unique_ptr<DeferredCalibration> deferred_calibration_;
  ByCollective<bool> steered_;
  ByCollective<bool> may_wait_;
  bool lets_calls_wait_ = true;
};

}  // namespace collbench
