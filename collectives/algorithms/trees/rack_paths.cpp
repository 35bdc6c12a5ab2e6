#include "collectives/algorithms/trees/rack_paths.hpp"

#include <algorithm>

namespace collbench {

int RackPaths::Tour::turn_of(int place) const {
  const int ahead = (place - first + count) % count;
  const int skipped = (last - first + count) % count;
  return place == last ? count - 1 : ahead - (ahead > skipped ? 1 : 0);
}

int RackPaths::Tour::place_at(int turn) const {
  const int skipped = (last - first + count) % count;
  return turn == count - 1 ? last : (first + turn + (turn >= skipped ? 1 : 0)) % count;
}

RackPaths::RackPaths(const Topology& topology) {
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    ranks_ += topology[node].ranks_below;
  }
  groups_.resize(ranks_);
  top_ = add_group(topology, no_link);
  while (groups_[top_].children.size() == 1) {
    top_ = groups_[top_].children[0];
  }
  for (const int child : groups_[top_].children) {
    largest_part_ = std::max(largest_part_, groups_[child].end - groups_[child].begin);
  }
}

int RackPaths::add_group(const Topology& topology, LinkId link) {
  Group group{.begin = lined_up_};
  if (link == no_link || topology.is_uplink(link)) {
    for (const LinkId child : topology.children(link)) {
      group.children.push_back(add_group(topology, child));
    }
  } else {
    group.children = topology.ranks_on(link);
    for (const Rank rank : group.children) {
      groups_[rank].begin = lined_up_;
      groups_[rank].end = ++lined_up_;
    }
  }
  group.end = lined_up_;
  const auto number = static_cast<int>(groups_.size());
  for (int place = 0; place < std::ssize(group.children); ++place) {
    groups_[group.children[place]].parent = number;
    groups_[group.children[place]].place = place;
  }
  groups_.push_back(std::move(group));
  return number;
}

// Its place among the children, or -1 if the position lies outside the group.
int RackPaths::child_holding(const Group& group, int position) const {
  if (position < group.begin || position >= group.end) {
    return -1;
  }
  const auto holder = std::ranges::upper_bound(group.children, position, {},
                                               [&](int child) { return groups_[child].end; });
  return groups_[*holder].place;
}

int RackPaths::end_position(Rank owner) const {
  const Group& top = groups_[top_];
  const int start = groups_[owner].begin;
  const Group& home = groups_[top.children[child_holding(top, start)]];
  const int end = (start - largest_part_ + ranks_) % ranks_;
  // Only a part with most of the ranks could end its own paths. They end elsewhere in turn.
  const int elsewhere = ranks_ - (home.end - home.begin);
  return end < home.begin || end >= home.end ? end : (home.end + start % elsewhere) % ranks_;
}

RackPaths::Tour RackPaths::tour(int number, Rank owner) const {
  const Group& group = groups_[number];
  const auto count = static_cast<int>(group.children.size());
  const int start = groups_[owner].begin;
  int first = child_holding(group, start);
  const int last = child_holding(group, end_position(owner));
  if (first < 0) {
    // Paths that only pass through are spread over the children, as those that start here are.
    first = last >= 0 ? (last + 1) % count
                      : child_holding(group, group.begin + start % (group.end - group.begin));
  }
  return {first, last >= 0 ? last : (first + count - 1) % count, count};
}

// Climbs until a group has a next child on that side, and takes the near end of that child.
Rank RackPaths::neighbour(Rank rank, Rank owner, End end) const {
  for (int number = rank; number != top_; number = groups_[number].parent) {
    const Group& group = groups_[number];
    const Tour around = tour(group.parent, owner);
    const int turn = around.turn_of(group.place) + (end == End::first ? 1 : -1);
    if (turn >= 0 && turn < around.count) {
      int found = groups_[group.parent].children[around.place_at(turn)];
      while (found >= ranks_) {
        const Tour inside = tour(found, owner);
        found = groups_[found].children[end == End::first ? inside.first : inside.last];
      }
      return found;
    }
  }
  return no_rank;
}

int RackPaths::distance(Rank rank, Rank owner) const {
  int ranks_before = 0;
  for (int number = rank; number != top_; number = groups_[number].parent) {
    const Group& group = groups_[number];
    const Group& parent = groups_[group.parent];
    const Tour around = tour(group.parent, owner);
    const Group& last = groups_[parent.children[around.last]];
    const int size = parent.end - parent.begin;
    const int from = groups_[parent.children[around.first]].begin;
    const auto ahead = [&](const Group& child) { return (child.begin - from + size) % size; };
    const int skipped = ahead(last) < ahead(group) ? last.end - last.begin : 0;
    ranks_before +=
        group.place == around.last ? size - (last.end - last.begin) : ahead(group) - skipped;
  }
  return ranks_before;
}

}  // namespace collbench
