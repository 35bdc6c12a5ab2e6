#include "benchmarks/commands/surroundings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/model/platform_file.hpp"
#include "collectives/runtime/calibration.hpp"

namespace collbench {

Surroundings::Surroundings(const Communicator& ranks, const std::string& platform_file,
                           const std::string& tuning_file)
    : ranks_{ranks}, placement_{find_placement(ranks)}, testbed_{current_testbed()} {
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

CellSpeeds Surroundings::speeds_for(const std::vector<double>& speeds, bool planners_need_them) {
  if (std::ranges::any_of(speeds, [](double speed) { return speed < 1; })) {
    if (!unthrottled_) {
      unthrottled_ = measure_unthrottled(ranks_);
    }
    const Platform throttled =
        with_speeds(unthrottled_platform(*unthrottled_, ranks_.size()), speeds);
    return {.platform = platform_ ? with_speeds(*platform_, speeds) : throttled,
            .are_known = true,
            .for_bounds = throttled,
            .throttle = Throttle{*unthrottled_, speeds[ranks_.rank() % speeds.size()]}};
  }
  if (planners_need_them && !platform_) {
    if (ranks_.is_first()) {
      fmt::print(stderr, "calibrating {} ranks (--platform FILE skips this)\n", ranks_.size());
    }
    platform_ = calibrate(ranks_, placement_);
  }
  const bool truth_is_known = testbed_ && testbed_->truth.ranks() == ranks_.size();
  return {.platform = platform_.value_or(nominal_platform(ranks_.size())),
          .are_known = platform_.has_value(),
          .for_bounds = truth_is_known ? testbed_->truth : platform_};
}

CaseKey Surroundings::where(const CellSpeeds& speeds) const {
  CaseKey key{.ranks = ranks_.size(),
              .nodes = placement_.nodes(),
              .source = speeds.throttle ? "throttled" : "measured"};
  if (testbed_) {
    key.speeds = testbed_->speeds;
    key.cluster = testbed_->cluster;
    key.slow_factor = testbed_->slow_factor;
    key.source = testbed_->source;
  }
  return key;
}

}  // namespace collbench
