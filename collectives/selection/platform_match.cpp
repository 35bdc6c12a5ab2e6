#include "collectives/selection/platform_match.hpp"

#include <algorithm>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

// A link that is further than this from its tuned rate is another link.
constexpr int link_tolerance_percent = 125;
constexpr int max_rank_count_factor = 2;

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

bool is_reordering(const Topology& one, const Topology& other) {
  const auto is_alike = [](const LinkTraits& left, const LinkTraits& right) {
    return left.ranks_in_rack == right.ranks_in_rack && is_near(left.rate, right.rate);
  };
  return std::ranges::equal(sorted_links(one), sorted_links(other), is_alike);
}

// Of the uplinks, or of the nodes' links. Rising.
std::vector<Rate> sorted_rates(const Topology& topology, bool of_uplinks) {
  std::vector<Rate> rates;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    if (topology.is_uplink(link) == of_uplinks) {
      rates.push_back(topology[link].rate);
    }
  }
  std::ranges::sort(rates);
  return rates;
}

bool are_all_among(const std::vector<Rate>& rates, const std::vector<Rate>& known) {
  return std::ranges::all_of(rates, [&](Rate rate) {
    const auto above = std::ranges::lower_bound(known, rate);
    return (above != known.end() && is_near(*above, rate)) ||
           (above != known.begin() && is_near(*std::prev(above), rate));
  });
}

bool has_same_rates(const Topology& one, const Topology& other, bool of_uplinks) {
  const std::vector<Rate> mine = sorted_rates(one, of_uplinks);
  const std::vector<Rate> theirs = sorted_rates(other, of_uplinks);
  return are_all_among(mine, theirs) && are_all_among(theirs, mine);
}

bool has_like_size(const Platform& one, const Platform& other) {
  const auto levels = [](const Platform& platform) {
    return std::pair{platform.nodes() > 1, platform.ranks() > platform.nodes()};
  };
  return levels(one) == levels(other) && one.ranks() <= max_rank_count_factor * other.ranks() &&
         other.ranks() <= max_rank_count_factor * one.ranks();
}

}  // namespace

PlatformMatch match_platforms(const Platform& tuned, const Platform& actual) {
  if (!has_like_size(tuned, actual)) {
    return PlatformMatch::none;
  }
  // Within one node no link is used.
  if (tuned.nodes() == 1) {
    return tuned.ranks() == actual.ranks() ? PlatformMatch::same : PlatformMatch::like;
  }
  const Topology one{tuned};
  const Topology other{actual};
  if (tuned.ranks() == actual.ranks() && one.nodes() == other.nodes()) {
    Rank alike = 0;
    while (alike < tuned.ranks() && has_same_links(one, other, alike)) {
      ++alike;
    }
    if (alike == tuned.ranks()) {
      return PlatformMatch::same;
    }
    if (is_reordering(one, other)) {
      return PlatformMatch::reordered;
    }
  }
  return has_same_rates(one, other, false) && has_same_rates(one, other, true)
             ? PlatformMatch::like
             : PlatformMatch::none;
}

bool is_symmetric(const Platform& platform) {
  const Topology topology{platform};
  const std::vector<Rate> rates = sorted_rates(topology, /*of_uplinks=*/false);
  return topology.nodes() == 1 || (topology.nodes() == platform.ranks() &&
                                   !topology.has_uplinks() && is_near(rates.front(), rates.back()));
}

}  // namespace collbench
