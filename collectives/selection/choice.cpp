#include "collectives/selection/choice.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/model/platform/topology.hpp"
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

// What a link is like, whichever nodes it joins.
struct LinkTraits {
  // 0 for a node's link.
  int ranks_in_rack;
  Rate rate;

  auto operator<=>(const LinkTraits&) const = default;
};

std::vector<LinkTraits> sorted_links(const Topology& topology) {
  std::vector<LinkTraits> links;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    links.push_back(
        {topology.is_uplink(link) ? topology[link].ranks_below : 0, topology[link].rate});
  }
  std::ranges::sort(links);
  return links;
}

// Racks may be numbered differently, so each is known by its first rank.
bool has_same_links(const Topology& one, const Topology& other, Rank rank) {
  LinkId mine = one.node_of(rank);
  LinkId theirs = other.node_of(rank);
  while (mine != no_link && theirs != no_link && is_near(one[mine].rate, other[theirs].rate) &&
         one.first_rank_below(mine) == other.first_rank_below(theirs)) {
    mine = one[mine].parent;
    theirs = other[theirs].parent;
  }
  return mine == no_link && theirs == no_link;
}

PlatformMatch match_platforms(const Platform& tuned, const Platform& actual) {
  if (tuned.ranks() != actual.ranks() || tuned.nodes() != actual.nodes()) {
    return PlatformMatch::none;
  }
  const Topology one{tuned};
  const Topology other{actual};
  Rank alike = 0;
  while (alike < tuned.ranks() && has_same_links(one, other, alike)) {
    ++alike;
  }
  // Within one node no link is used.
  if (one.nodes() == 1 || alike == tuned.ranks()) {
    return PlatformMatch::same;
  }
  const auto is_alike = [](const LinkTraits& left, const LinkTraits& right) {
    return left.ranks_in_rack == right.ranks_in_rack && is_near(left.rate, right.rate);
  };
  return std::ranges::equal(sorted_links(one), sorted_links(other), is_alike)
             ? PlatformMatch::reordered
             : PlatformMatch::none;
}

// Of those for the nearest shape of traffic, the first.
const Rule* find_rule(const std::vector<Rule>& rules, const Problem& problem,
                      const Platform& platform) {
  const Bytes size = rule_size(problem);
  const int root_class = speed_class_of(platform, problem.root);
  const TrafficShape shape = shape_of(problem);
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
