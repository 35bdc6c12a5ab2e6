#include "collectives/algorithms/trees/pipeline_cost.hpp"

#include <algorithm>

namespace collbench {
namespace {

// What a message adds on the wire: MPI's header, a part-filled packet and its acknowledgements.
constexpr Bytes envelope = 192;
// A link that several streams share cannot be kept quite full; this also leaves room for an error
// in its measured rate.
constexpr int sharing_percent = 106;

}  // namespace

Forest::Forest(std::vector<Edges> trees, const Topology& topology, bool is_two_way)
    : trees_{std::move(trees)}, children_(topology.nodes()), parents_(topology.nodes()) {
  std::vector<int> by_port(topology.port_count());
  for (const Edges& edges : trees_) {
    add_tree(edges, topology, by_port);
  }
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const int up = by_port[up_port(link)];
    const int down = by_port[down_port(link)];
    flows_.push_back(is_two_way ? up + down : std::max(up, down));
  }
}

void Forest::add_tree(const Edges& edges, const Topology& topology, std::vector<int>& by_port) {
  std::vector<int> own(topology.port_count());
  for (const auto [parent, child] : edges) {
    topology.each_port(parent, child, [&](PortId port) {
      ++own[port];
      ++by_port[port];
    });
    ++children_[parent];
    ++parents_[child];
  }
  std::vector<Crossing>& crossings = crossings_.emplace_back();
  crossings.reserve(edges.size());
  for (const auto [parent, child] : edges) {
    Crossing crossing{.siblings = own[up_port(parent)]};
    Rate slowest_share{INT64_MAX};
    topology.each_port(parent, child, [&](PortId port) {
      const LinkId link = link_of_port(port);
      crossing.latency += topology[link].latency;
      if (topology.is_uplink(link)) {
        if (const Rate share{topology[link].rate.bytes_per_second / own[port]};
            share < slowest_share) {
          slowest_share = share;
          crossing.uplink = link;
          crossing.sharers = own[port];
        }
      }
    });
    max_fanout_ = std::max(max_fanout_, crossing.siblings);
    crossings.push_back(crossing);
  }
}

PipelinePricer::PipelinePricer(const Problem& problem, const PipelineNodes& nodes, Bytes segment)
    : directions_{problem.spec().passes}, bytes_{problem.bytes}, segment_{segment} {
  const bool goes_down = problem.spec().receivers == Receivers::all;
  in_turns_ =
      goes_down && segment >= problem.bytes && segment > nodes.leaders.network_protocol.eager_limit;
  costs_.reserve(nodes.topology.link_count());
  for (LinkId link = 0; link < nodes.topology.link_count(); ++link) {
    const Rate rate = nodes.topology[link].rate;
    costs_.push_back({rate.time_for(segment + envelope), rate.time_for(segment)});
  }
  for (LinkId node = 0; node < nodes.topology.nodes(); ++node) {
    const RankSpeed& speed = nodes.leaders[node];
    Costs& costs = costs_[node];
    if (goes_down) {
      costs.per_child += speed.send_overhead;
      costs.for_parent += speed.receive_overhead;
    }
    if (combines(problem.collective)) {
      costs.per_child += speed.receive_overhead + speed.combine.time_for(segment);
      costs.for_parent += speed.send_overhead;
    }
  }
}

Time PipelinePricer::fill_time(const Edges& edges,
                               const std::vector<Forest::Crossing>& crossings) const {
  std::vector<Time> reached(edges.size() + 1);
  Time fill{};
  Time waited{};
  int turn = 0;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    const auto [parent, child] = edges[index];
    const auto [siblings, uplink, sharers, latency] = crossings[index];
    if (index > 0 && edges[index - 1].parent != parent) {
      turn = 0;
      waited = {};
    }
    const Costs& own = costs_[parent];
    const Costs& below = costs_[child];
    const Time on_uplink = uplink == no_link ? Time{} : sharers * costs_[uplink].wire;
    const Time wire = std::max({siblings * own.wire, below.wire, on_uplink}) + latency;
    reached[child] =
        reached[parent] + waited + ++turn * own.per_child + directions_ * wire + below.for_parent;
    waited += in_turns_ ? std::max({own.wire, below.wire, on_uplink}) : Time::zero();
    fill = std::max(fill, reached[child]);
  }
  return fill;
}

PipelineCost PipelinePricer::price(const Forest& forest) const {
  const int trees = forest.tree_count();
  PipelineCost cost;
  for (std::size_t link = 0; link < costs_.size(); ++link) {
    const Costs& own = costs_[link];
    const int flows = std::max(forest.flows_[link], 1);
    const Time cpu = link < forest.children_.size() ? forest.children_[link] * own.per_child +
                                                          forest.parents_[link] * own.for_parent
                                                    : Time{};
    const Time wire = flows * own.wire * (flows > trees ? sharing_percent : 100) / 100;
    cost.period = std::max({cost.period, wire, cpu});
    cost.tight_period = std::max({cost.tight_period, flows * own.payload, cpu});
  }
  for (int tree = 0; tree < trees; ++tree) {
    cost.fill = std::max(cost.fill, fill_time(forest.trees_[tree], forest.crossings_[tree]));
  }
  // The trees take turns, so all but the last segment leave at the pace of the rounds.
  const Rate pace = Rate::of(trees * segment_, cost.period);
  cost.total = cost.fill + pace.time_for(std::max<Bytes>(0, bytes_ - segment_));
  return cost;
}

}  // namespace collbench
