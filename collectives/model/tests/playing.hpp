#pragma once

#include <functional>

#include "collectives/model/predictor/predictor.hpp"
#include "collectives/schedule/builder.hpp"

namespace collbench {

// A rank a node, with rates in bytes per microsecond and nothing else that takes time.
inline Platform bare_links(const std::vector<std::int64_t>& rates) {
  Platform platform;
  for (const std::int64_t rate : rates) {
    platform.speeds.push_back({.link = Rate{rate * 1'000'000}, .node = platform.ranks()});
  }
  return platform;
}

inline Prediction play(const Platform& platform, const std::function<void(Builder&)>& build,
                       const PredictOptions& options = {}) {
  const Problem problem{.ranks = platform.ranks()};
  std::vector<Schedule> schedules;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    Builder builder{problem, rank};
    build(builder);
    schedules.push_back(std::move(builder).finish());
  }
  return predict(schedules, platform, options);
}

inline Prediction play_at_once(const Platform& platform, const std::vector<Transfer>& transfers,
                               const PredictOptions& options = {}) {
  const auto build = [&](Builder& builder) {
    for (const auto [from, to, size] : transfers) {
      if (builder.rank() == from) {
        builder.send(to, builder.scratch(size));
      } else if (builder.rank() == to) {
        builder.receive(from, builder.scratch(size));
      }
    }
  };
  return play(platform, build, options);
}

}  // namespace collbench
