#pragma once

#include <vector>

#include "collectives/algorithms/trees/hop_cost.hpp"
#include "collectives/algorithms/trees/pipeline_nodes.hpp"

namespace collbench {

// Trees over the pipeline's nodes, with what pricing them needs. In a round, each tree carries one
// segment.
class Forest {
 public:
  Forest(std::vector<Edges> trees, const Topology& topology, bool is_two_way);

  const std::vector<Edges>& trees() const { return trees_; }
  int tree_count() const { return static_cast<int>(trees_.size()); }
  int max_fanout() const { return max_fanout_; }

 private:
  friend class PipelinePricer;

  // Of one edge, within its own tree.
  struct Crossing {
    int siblings = 0;
    // The uplink on its route that this tree loads most, and with how many edges.
    LinkId uplink = no_link;
    int sharers = 0;
    Time latency{};
  };

  void add_tree(const Edges& edges, const Topology& topology, std::vector<int>& by_port);

  std::vector<Edges> trees_;
  std::vector<std::vector<Crossing>> crossings_;
  // Over all trees. By link, the edges in its busier direction; by node, its children and parents.
  std::vector<int> flows_;
  std::vector<int> children_;
  std::vector<int> parents_;
  int max_fanout_ = 0;
};

struct PipelineCost {
  // Until the first round is all the way through.
  Time fill{};
  // From one round to the next, at the busiest link or CPU.
  Time period{};
  // The same with no allowance for headers and sharing: the pace that the links can just keep.
  Time tight_period{};
  Time total{};
};

// Prices forests over the same nodes for bcast, reduce or allreduce and one segment size, in closed
// form: the predictor would take too long over the hundreds of candidates that a plan compares.
// It counts on no burst allowance, which would flatter deep trees.
class PipelinePricer {
 public:
  PipelinePricer(const Problem& problem, const PipelineNodes& nodes, Bytes segment);

  PipelineCost price(const Forest& forest) const;

 private:
  // What one segment costs a link and, for a node's link, its CPU.
  struct Costs {
    Time wire;
    Time payload;
    Time per_child;
    Time for_parent;
  };

  Time fill_time(const Edges& edges, const std::vector<Forest::Crossing>& crossings) const;

  int directions_;
  // A whole message that is too long to be sent eagerly goes down to one child at a time.
  bool in_turns_;
  Bytes bytes_;
  Bytes segment_;
  std::vector<Costs> costs_;
};

}  // namespace collbench
