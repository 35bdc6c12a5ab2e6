#pragma once

#include <optional>
#include <vector>

#include "collectives/engine/call_counts.hpp"
#include "collectives/engine/settings.hpp"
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
  // False where every call would go to the MPI library.
  bool steers(Collective collective) const;
  // The same for one communicator, by its platform.
  ByCollective<bool> steered_on(const Platform& platform) const;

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
  void read_forced(const std::string& list, bool has_threads);
  void find_platform(const Communicator& ranks);
  bool is_chosen(Collective collective) const;

  bool refused_ = false;
  bool reports_ = false;
  bool adapts_ = false;
  bool can_force_ = false;
  bool expects_device_buffers_ = false;
  // For the collectives that are not forced.
  bool chooses_ = false;
  ByCollective<std::optional<Variant>> forced_;
  std::optional<Tuning> tuning_;
  Platform platform_;
};

}  // namespace collbench
