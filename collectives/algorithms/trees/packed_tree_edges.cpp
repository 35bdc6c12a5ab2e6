#include <algorithm>
#include <numeric>

#include "collectives/algorithms/trees/packing.hpp"

namespace collbench {
namespace {

// What the rest of a tree sees of the part below one link.
struct Subtree {
  // Nodes that still need a parent. The first is the top of the part that has the free slots.
  std::vector<LinkId> heads;
  // A node for each child that it can still take, the highest first.
  std::vector<LinkId> slots;
};

class EdgeAssignment {
 public:
  EdgeAssignment(const TreeFanouts& tree, const Topology& topology)
      : tree_{tree}, topology_{topology}, racks_(topology.link_count() - topology.nodes()) {}

  // The edges below one switch, whose racks must have been joined before.
  Edges join(LinkId uplink) {
    const std::vector<LinkId> children = feeders_first(uplink);
    std::vector<LinkId> heads;
    for (const LinkId child : children) {
      heads.push_back(topology_.is_uplink(child) ? rack(child).heads[0] : child);
    }
    for (const LinkId child : children) {
      if (topology_.is_uplink(child)) {
        heads.insert(heads.end(), rack(child).heads.begin() + 1, rack(child).heads.end());
      }
    }
    Subtree joined{{heads[0]}};
    Edges edges;
    std::vector<LinkId> slots;
    add_slots(children[0], slots);
    std::size_t next = 1;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const bool next_feeds = next < children.size() && tree_.fanouts[children[next]] > 0;
      const bool leads_out = uplink != no_link && std::ssize(joined.slots) < tree_.fanouts[uplink];
      // The last free slot must go to one that brings more.
      if (leads_out && (slot + 1 < slots.size() || !next_feeds)) {
        joined.slots.push_back(slots[slot]);
        continue;
      }
      edges.push_back({slots[slot], heads[next]});
      if (next_feeds) {
        add_slots(children[next], slots);
      }
      ++next;
    }
    if (uplink != no_link) {
      joined.heads.insert(joined.heads.end(), heads.begin() + std::ptrdiff_t(next), heads.end());
      rack(uplink) = std::move(joined);
    }
    return edges;
  }

 private:
  Subtree& rack(LinkId uplink) { return racks_[uplink - topology_.nodes()]; }

  std::vector<LinkId> feeders_first(LinkId uplink) const {
    std::vector<LinkId> children = topology_.children(uplink);
    const auto priority = [&](LinkId link) {
      return std::pair{topology_.is_below(tree_.root, link), tree_.fanouts[link]};
    };
    if (!std::ranges::is_sorted(children, std::greater{}, priority)) {
      std::ranges::stable_sort(children, std::greater{}, priority);
    }
    return children;
  }

  void add_slots(LinkId link, std::vector<LinkId>& slots) {
    if (topology_.is_uplink(link)) {
      slots.insert(slots.end(), rack(link).slots.begin(), rack(link).slots.end());
    } else {
      slots.insert(slots.end(), tree_.fanouts[link], link);
    }
  }

  const TreeFanouts& tree_;
  const Topology& topology_;
  std::vector<Subtree> racks_;
};

// Each node's children keep their order.
Edges breadth_first(const Edges& edges, LinkId root) {
  std::vector<std::size_t> starts(edges.size() + 2);
  for (const Edge& edge : edges) {
    ++starts[edge.parent];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Edges by_parent(edges.size());
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    by_parent[--starts[edge->parent]] = *edge;
  }
  Edges ordered;
  ordered.reserve(edges.size());
  for (std::size_t next = 0; ordered.size() < edges.size(); ++next) {
    const LinkId parent = next == 0 ? root : ordered.at(next - 1).child;
    ordered.insert(ordered.end(), by_parent.data() + starts[parent],
                   by_parent.data() + starts[parent + 1]);
  }
  return ordered;
}

}  // namespace

Edges edges_of_tree(const TreeFanouts& tree, const Topology& topology) {
  EdgeAssignment assignment{tree, topology};
  std::vector<Edges> by_switch;
  for (LinkId uplink = topology.nodes(); uplink < topology.link_count(); ++uplink) {
    by_switch.push_back(assignment.join(uplink));
  }
  // A node serves its farthest children first.
  Edges edges = assignment.join(no_link);
  for (auto lower = by_switch.rbegin(); lower != by_switch.rend(); ++lower) {
    edges.insert(edges.end(), lower->begin(), lower->end());
  }
  return breadth_first(edges, tree.root);
}

}  // namespace collbench
