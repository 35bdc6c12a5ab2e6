#include "collectives/algorithms/trees/packing.hpp"

#include <algorithm>

namespace collbench {
namespace {

// Joining n links below one switch takes n - 1 edges in each tree.
std::int64_t surplus_below(LinkId uplink, const Topology& topology,
                           const std::vector<std::int64_t>& amounts, int trees) {
  std::int64_t surplus = trees;
  for (const LinkId child : topology.children(uplink)) {
    surplus += amounts[child] - trees;
  }
  return surplus;
}

// By link, how many children what lies below it can take from outside, over all trees. Negative
// for a rack that needs parents from outside instead. Nothing if a link has no room for its own.
std::optional<std::vector<std::int64_t>> spare_capacities(const PackingProblem& problem) {
  const Topology& topology = problem.topology;
  std::vector<std::int64_t> spare(topology.link_count());
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const std::int64_t capacity = problem.capacities[link];
    const std::int64_t room = capacity - (problem.is_two_way ? problem.trees : 0);
    const std::int64_t inside =
        topology.is_uplink(link) ? surplus_below(link, topology, spare, problem.trees) : room;
    if (capacity < problem.trees || -inside > room) {
      return std::nullopt;
    }
    spare[link] = std::min(room, inside);
  }
  return spare;
}

class Packer {
 public:
  Packer(const PackingProblem& problem, std::vector<std::int64_t> spare, std::int64_t max_fanout)
      : problem_{problem},
        topology_{problem.topology},
        max_fanout_{max_fanout},
        spare_{std::move(spare)},
        offers_(spare_.size()) {}

  std::optional<TreeFanouts> next_tree(int trees_after) {
    tree_ = {problem_.is_two_way ? take_roomiest_root() : 0, std::vector<int>(spare_.size())};
    if (!make_offers(trees_after) || !share_out(no_link, 0)) {
      return std::nullopt;
    }
    for (LinkId link = topology_.link_count() - 1; link >= topology_.nodes(); --link) {
      if (!share_out(link, tree_.fanouts[link])) {
        return std::nullopt;
      }
    }
    return std::move(tree_);
  }

 private:
  bool holds_root(LinkId link) const { return topology_.is_below(tree_.root, link); }

  // A root has no parent, which leaves its links room for one more child.
  LinkId take_roomiest_root() {
    LinkId link = no_link;
    do {
      link = std::ranges::max(topology_.children(link), {}, [&](LinkId l) { return spare_[l]; });
      ++spare_[link];
    } while (topology_.is_uplink(link));
    return link;
  }

  // The most that each link can have as its fan-out in this tree.
  bool make_offers(int trees_after) {
    for (LinkId link = 0; link < topology_.link_count(); ++link) {
      // A fixed root must reach out in every later tree too.
      const int reserved = !problem_.is_two_way && holds_root(link) ? trees_after : 0;
      const std::int64_t share = spare_[link] >= 0 ? std::min(spare_[link] - reserved, max_fanout_)
                                                   : -divide_up(-spare_[link], trees_after + 1);
      offers_[link] = topology_.is_uplink(link)
                          ? std::min(share, surplus_below(link, topology_, offers_, 1))
                          : share;
      if (offers_[link] < std::min<std::int64_t>(share, 0)) {
        return false;
      }
    }
    return true;
  }

  // Gives out the edges that join the links below a switch, and those that leave it.
  bool share_out(LinkId uplink, int fanout) {
    std::vector<LinkId> children = topology_.children(uplink);
    const auto priority = [&](LinkId link) { return std::pair{holds_root(link), spare_[link]}; };
    if (!std::ranges::is_sorted(children, std::greater{}, priority)) {
      std::ranges::stable_sort(children, std::greater{}, priority);
    }
    std::int64_t needed = fanout + std::ssize(children) - 1;
    for (const LinkId child : children) {
      needed -= std::min<std::int64_t>(offers_[child], 0);
    }
    if (needed > 0 && holds_root(children[0]) && offers_[children[0]] < 1) {
      return false;
    }
    for (const LinkId child : children) {
      const std::int64_t taken = std::min(offers_[child], needed);
      tree_.fanouts[child] = static_cast<int>(taken);
      spare_[child] -= taken;
      needed -= std::max<std::int64_t>(taken, 0);
    }
    return needed == 0;
  }

  const PackingProblem& problem_;
  const Topology& topology_;
  std::int64_t max_fanout_;
  std::vector<std::int64_t> spare_;
  std::vector<std::int64_t> offers_;
  TreeFanouts tree_;
};

}  // namespace

bool can_pack(const PackingProblem& problem) {
  const auto spare = spare_capacities(problem);
  const int for_roots = problem.is_two_way ? problem.trees : 0;
  return spare && surplus_below(no_link, problem.topology, *spare, problem.trees) + for_roots >= 0;
}

std::optional<std::vector<TreeFanouts>> pack_trees(const PackingProblem& problem,
                                                   std::int64_t max_fanout) {
  auto spare = spare_capacities(problem);
  if (!spare) {
    return std::nullopt;
  }
  Packer packer{problem, std::move(*spare), max_fanout};
  std::vector<TreeFanouts> trees;
  for (int trees_after = problem.trees - 1; trees_after >= 0; --trees_after) {
    std::optional<TreeFanouts> tree = packer.next_tree(trees_after);
    if (!tree) {
      return std::nullopt;
    }
    trees.push_back(std::move(*tree));
  }
  return trees;
}

}  // namespace collbench
