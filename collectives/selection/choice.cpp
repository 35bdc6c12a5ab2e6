#include "collectives/selection/choice.hpp"

#include <algorithm>

#include "collectives/model/groups.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/selection/model_choice.hpp"
#include "collectives/selection/platform_match.hpp"

namespace collbench {
namespace {

constexpr double farthest_shape = 1.5;

// The rules of the tuned communicators that are most like the one at hand.
struct NearestRules {
  PlatformMatch match = PlatformMatch::none;
  // Of the communicator at hand over the tuned one, in peers of a rank.
  double growth = 1;
  std::vector<const Rule*> rules;
};

NearestRules nearest_rules(const Tuning& tuning, const Platform& platform) {
  NearestRules nearest;
  std::vector<std::optional<int>> sets;
  const auto consider = [&](std::optional<int> set, const Platform& tuned) {
    const PlatformMatch match = match_platforms(tuned, platform);
    if (match > nearest.match) {
      nearest = {match, std::max(platform.ranks() - 1.0, 1.0) / std::max(tuned.ranks() - 1, 1)};
      sets.clear();
    }
    if (match == nearest.match) {
      sets.push_back(set);
    }
  };
  if (std::ranges::count(tuning.rules, std::optional<int>{}, &Rule::communicators) > 0) {
    consider(std::nullopt, tuning.platform);
  }
  for (int set = 0; set < std::ssize(tuning.communicators); ++set) {
    const Platform shared = with_shared_links(tuning.platform, tuning.communicators[set]);
    for (const std::vector<Rank>& members : tuning.communicators[set]) {
      consider(set + 1, shared.subset(members));
    }
  }
  if (nearest.match < (tuning.version == 1 ? PlatformMatch::reordered : PlatformMatch::like)) {
    return {};
  }
  for (const Rule& rule : tuning.rules) {
    if (std::ranges::find(sets, rule.communicators) != sets.end()) {
      nearest.rules.push_back(&rule);
    }
  }
  return nearest;
}

// On more ranks, a pattern's fans grow with them if it is dense, and stay if it is a stencil. Its
// total grows once more, unless it has a root or is a list of shares.
double grown_distance(const TrafficShape& tuned, double growth, const TrafficShape& shape) {
  double distance = farthest_shape;
  for (const double in : {1.0, growth}) {
    for (const double out : {1.0, growth}) {
      for (const double total : {growth, growth * growth}) {
        const TrafficShape grown{tuned.fan_in * in, tuned.fan_out * out, tuned.total * total};
        distance = std::min(distance, shape_distance(grown, shape));
      }
    }
  }
  return distance;
}

// Of those for the nearest shape of traffic, the first.
const Rule* find_rule(const NearestRules& candidates, const Problem& problem,
                      const Platform& platform) {
  const Bytes size = rule_size(problem);
  const int root_class = speed_class_of(platform, problem.root);
  const TrafficShape shape = shape_of(problem);
  const Rule* found = nullptr;
  double nearest = farthest_shape;
  for (const Rule* rule : candidates.rules) {
    if (rule->collective != problem.collective || size < rule->from ||
        (rule->below && size >= *rule->below) ||
        rule->root_class.value_or(root_class) != root_class) {
      continue;
    }
    if (!rule->shape) {
      return found != nullptr ? found : rule;
    }
    if (const double distance = grown_distance(*rule->shape, candidates.growth, shape);
        distance < nearest) {
      found = rule;
      nearest = distance;
    }
  }
  return found;
}

bool may_force(const Tuning& tuning, Collective collective, SelectionMode mode) {
  return (mode == SelectionMode::benchmark ||
          (mode == SelectionMode::forcing_application && tuning.version > 1)) &&
         !forced_algorithms(collective).empty();
}

// A variant that is blind to speeds may have won by where the slow ranks happened to lie.
bool carries_over(const Variant& variant, PlatformMatch match, const Platform& platform) {
  return match == PlatformMatch::same || variant.needs.speeds ||
         (match == PlatformMatch::like && is_symmetric(platform));
}

std::optional<Variant> by_rules(const Problem& problem, const Platform& platform,
                                const Tuning& tuning, SelectionMode mode) {
  const NearestRules nearest = nearest_rules(tuning, platform);
  const Rule* const rule = find_rule(nearest, problem, platform);
  if (rule == nullptr) {
    return std::nullopt;
  }
  for (const std::string& name : {rule->variant, rule->otherwise}) {
    if (name.empty() ||
        (names_forced_variant(name) && !may_force(tuning, problem.collective, mode))) {
      continue;
    }
    Variant variant = find_variant(problem.collective, name);
    const bool is_allowed =
        !variant.forced || mode == SelectionMode::benchmark || suits_applications(*variant.forced);
    if (is_allowed && carries_over(variant, nearest.match, platform) &&
        variant.serves(problem, platform)) {
      return variant;
    }
  }
  return std::nullopt;
}

}  // namespace

Choice make_choice(const Problem& problem, const Platform& platform, const Tuning* tuning,
                   SelectionMode mode) {
  // Rules were measured at full speed.
  if (tuning != nullptr && mode != SelectionMode::throttled) {
    if (std::optional<Variant> tuned = by_rules(problem, platform, *tuning, mode)) {
      return {std::move(*tuned), "tuning"};
    }
    if (!tuning->asks_model) {
      return {library_variant(problem.collective), "default"};
    }
  }
  return {choose_by_model(problem, platform, /*may_be_native=*/mode != SelectionMode::throttled),
          "model"};
}

bool is_left_to_model(const Problem& problem, const Platform& platform, const Tuning& tuning,
                      SelectionMode mode) {
  return tuning.asks_model && !by_rules(problem, platform, tuning, mode);
}

std::vector<const Rule*> rules_for(const Tuning& tuning, const Platform& platform) {
  return nearest_rules(tuning, platform).rules;
}

int speed_class_of(const Platform& platform, Rank rank) {
  const auto classes = speed_classes(platform);
  const auto has_rank = [&](const auto& ranks) { return std::ranges::binary_search(ranks, rank); };
  return static_cast<int>(std::ranges::find_if(classes, has_rank) - classes.begin()) + 1;
}

}  // namespace collbench
