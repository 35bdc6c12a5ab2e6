#include "collectives/selection/choice.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/selection/model_choice.hpp"

namespace collbench {
namespace {

// A link that is further than this from its tuned rate is another link.
constexpr int link_tolerance_percent = 125;
constexpr double farthest_shape = 1.5;

// How much of what was measured on one platform holds on another.
enum class PlatformMatch { none, reordered, same };

bool is_near(Rate one, Rate other) {
  const auto [slower, faster] = std::minmax(one, other);
  return faster.bytes_per_second * 100 <= slower.bytes_per_second * link_tolerance_percent;
}

std::vector<Rate> links_of(const Platform& platform) {
  std::vector<Rate> links;
  std::ranges::transform(platform.speeds, std::back_inserter(links), &RankSpeed::link);
  return links;
}

PlatformMatch match_platforms(const Platform& one, const Platform& other) {
  if (one.ranks() != other.ranks() || one.nodes() != other.nodes()) {
    return PlatformMatch::none;
  }
  std::vector<Rate> links = links_of(one);
  std::vector<Rate> other_links = links_of(other);
  const bool has_same_layout =
      std::ranges::equal(one.speeds, other.speeds, {}, &RankSpeed::node, &RankSpeed::node);
  // Within one node no link is used.
  if (one.nodes() == 1 || (has_same_layout && std::ranges::equal(links, other_links, is_near))) {
    return PlatformMatch::same;
  }
  std::ranges::sort(links);
  std::ranges::sort(other_links);
  return std::ranges::equal(links, other_links, is_near) ? PlatformMatch::reordered
                                                         : PlatformMatch::none;
}

// Of those for the nearest shape of traffic, the first.
const Rule* find_rule(const std::vector<Rule>& rules, const Problem& problem,
                      const Platform& platform) {
  const Bytes size = rule_size(problem);
  const int root_class = speed_class_of(platform, problem.root);
  const TrafficShape shape =
      has_traffic(problem.collective) ? shape_of(*problem.traffic) : TrafficShape{};
  const Rule* found = nullptr;
  double nearest = farthest_shape;
  for (const Rule& rule : rules) {
    if (rule.collective != problem.collective || size < rule.from ||
        (rule.below && size >= *rule.below) || rule.root_class.value_or(root_class) != root_class) {
      continue;
    }
    if (!rule.shape) {
      return found != nullptr ? found : &rule;
    }
    if (const double distance = shape_distance(*rule.shape, shape); distance < nearest) {
      found = &rule;
      nearest = distance;
    }
  }
  return found;
}

std::optional<Variant> if_usable(const std::string& name, const Problem& problem,
                                 const Platform& platform, SelectionMode mode) {
  const bool can_force =
      mode == SelectionMode::benchmark && !forced_algorithms(problem.collective).empty();
  if (name.empty() || (names_forced_variant(name) && !can_force)) {
    return std::nullopt;
  }
  Variant variant = find_variant(problem.collective, name);
  return variant.serves(problem, platform) ? std::optional{std::move(variant)} : std::nullopt;
}

std::optional<Variant> by_rules(const Problem& problem, const Platform& platform,
                                const Tuning& tuning, SelectionMode mode) {
  const PlatformMatch match = match_platforms(tuning.platform, platform);
  const Rule* const rule = find_rule(tuning.rules, problem, platform);
  if (match == PlatformMatch::none || rule == nullptr) {
    return std::nullopt;
  }
  for (const std::string& name : {rule->variant, rule->otherwise}) {
    // A variant that is blind to speeds may have won by where the slow ranks happened to lie.
    std::optional<Variant> variant = if_usable(name, problem, platform, mode);
    if (variant && (match == PlatformMatch::same || variant->needs.speeds)) {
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
  }
  return {choose_by_model(problem, platform, /*may_be_native=*/mode != SelectionMode::throttled),
          "model"};
}

int speed_class_of(const Platform& platform, Rank rank) {
  const auto classes = speed_classes(platform);
  const auto has_rank = [&](const auto& ranks) { return std::ranges::binary_search(ranks, rank); };
  return static_cast<int>(std::ranges::find_if(classes, has_rank) - classes.begin()) + 1;
}

}  // namespace collbench
