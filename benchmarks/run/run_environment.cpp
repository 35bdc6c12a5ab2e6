#include "benchmarks/run/run_environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "collectives/calibration/calibration.hpp"
#include "collectives/model/platform/platform_file.hpp"

namespace collbench {

bool throttles(const std::vector<double>& speeds) {
  return std::ranges::any_of(speeds, [](double speed) { return speed < 1; });
}

Platform first_ranks_of(const Platform& platform, int count) {
  std::vector<Rank> members(count);
  std::iota(members.begin(), members.end(), 0);
  return count == platform.ranks() ? platform : platform.subset(members);
}

RunEnvironment::RunEnvironment(const Communicator& ranks, const std::string& platform_file,
                               const std::string& tuning_file, Effort effort)
    : ranks_{ranks},
      effort_{effort},
      placement_{find_placement(ranks)},
      testbed_{current_testbed()} {
  if (!tuning_file.empty()) {
    tuning_ = share_tuning(tuning_file, ranks);
    platform_ = fit_tuning(*tuning_, ranks);
  }
  if (platform_file.empty()) {
    return;
  }
  std::string text;
  ranks.on_first_rank([&] { text = format_platform(read_platform(platform_file, ranks.size())); });
  platform_ = parse_platform(ranks.broadcast_list(text), platform_file);
}

RunEnvironment::RunEnvironment(const Communicator& ranks, const RunEnvironment& launch)
    : ranks_{ranks},
      effort_{launch.effort_},
      placement_{ranks.size() == launch.ranks_.size() ? launch.placement_ : find_placement(ranks)},
      testbed_{launch.testbed_},
      tuning_{launch.tuning_},
      platform_origin_{launch.platform_origin_} {
  if (launch.platform_) {
    platform_ = first_ranks_of(*launch.platform_, ranks.size());
  }
}

MemoryBudget RunEnvironment::memory_budget(std::optional<Bytes> limit) const {
  if (testbed_ && !limit) {
    // All its nodes live on this machine.
    return {std::vector<int>(ranks_.size()), {ranks_.broadcast(default_memory_limit())}};
  }
  const std::vector<Bytes> of_ranks = ranks_.allgather(limit ? *limit : default_memory_limit());
  std::vector<Bytes> limits;
  for (const Rank leader : placement_.leaders) {
    limits.push_back(of_ranks[leader]);
  }
  return {placement_.node_of, limits};
}

CellSpeeds RunEnvironment::speeds_for(const std::vector<double>& speeds, bool planners_need_them) {
  if (throttles(speeds)) {
    if (!unthrottled_) {
      unthrottled_ = measure_unthrottled(ranks_);
    }
    const Platform throttled =
        with_speeds(unthrottled_platform(*unthrottled_, ranks_.size()), speeds);
    // The throttle gives each rank ports of its own. Where ranks share a node, slowing that
    // node's link would hide the speeds from the planners.
    const bool has_own_links = platform_ && platform_->nodes() == platform_->ranks();
    return {.platform = has_own_links ? with_speeds(*platform_, speeds) : throttled,
            .are_known = true,
            .for_bounds = throttled,
            .throttle = Throttle{*unthrottled_, speeds, ranks_.rank()},
            .network = view_of(throttled, NetworkOrigin::throttled)};
  }
  if (planners_need_them && !platform_) {
    if (ranks_.is_first()) {
      fmt::print(stderr, "calibrating {} ranks (--platform FILE skips this)\n", ranks_.size());
    }
    platform_ = calibrate(ranks_, placement_, effort_);
    platform_origin_ = NetworkOrigin::calibrated;
  }
  const bool truth_is_known = testbed_ && testbed_->truth.ranks() == ranks_.size();
  std::optional<NetworkView> network;
  if (platform_) {
    network = view_of(*platform_, platform_origin_);
  } else if (truth_is_known) {
    network = view_of(testbed_->truth, NetworkOrigin::cluster);
  }
  // Some of the library's algorithms run only on one node, and some only on several.
  return {.platform = platform_ ? *platform_ : nominal_platform(placement_),
          .are_known = platform_.has_value(),
          .for_bounds = truth_is_known ? testbed_->truth : platform_,
          .network = std::move(network)};
}

CaseKey RunEnvironment::where(const std::vector<double>& speeds) const {
  CaseKey key{.ranks = ranks_.size(),
              .nodes = placement_.nodes(),
              .source = throttles(speeds) ? "throttled" : "measured"};
  if (testbed_) {
    key.speeds = testbed_->speeds;
    key.cluster = testbed_->cluster;
    key.slow_factor = testbed_->slow_factor;
    key.uplink_mbit = testbed_->uplink_mbit;
    key.source = testbed_->source;
  }
  return key;
}

}  // namespace collbench
