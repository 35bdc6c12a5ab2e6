#include "collectives/algorithms/trees/pipeline_cost.hpp"

#include <algorithm>

#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

// What a message adds on the wire: MPI's header, a part-filled packet and its acknowledgements.
constexpr Bytes envelope = 192;
// A link that several flows share cannot be kept quite full; this also leaves room for an error
// in its measured rate.
constexpr int sharing_percent = 106;

}  // namespace

PipelinePricer::PipelinePricer(const Problem& problem, const std::vector<RankSpeed>& places,
                               Bytes segment)
    : directions_{problem.collective == Collective::allreduce ? 2 : 1},
      in_turns_{problem.collective != Collective::reduce && segment >= problem.bytes &&
                segment > tcp_eager_limit},
      bytes_{problem.bytes},
      segment_{segment} {
  costs_.reserve(places.size());
  for (const RankSpeed& speed : places) {
    Costs costs{.link = speed.link.time_for(segment + envelope), .latency = speed.latency};
    if (problem.collective != Collective::reduce) {
      costs.per_child += speed.send_overhead;
      costs.for_parent += speed.receive_overhead;
    }
    if (problem.collective != Collective::bcast) {
      costs.per_child += speed.receive_overhead + speed.combine.time_for(segment);
      costs.for_parent += speed.send_overhead;
    }
    costs_.push_back(costs);
  }
}

PipelineCost PipelinePricer::price(const Fanouts& fanouts) const {
  PipelineCost cost;
  std::vector<Time> reached(costs_.size());
  std::size_t child = 1;
  for (std::size_t place = 0; place < costs_.size(); ++place) {
    const Costs& own = costs_[place];
    const int children = fanouts[place];
    const int parents = place == 0 ? 0 : 1;
    const int flows = directions_ == 2 ? children + parents : std::max(children, parents);
    cost.period =
        std::max({cost.period, flows > 1 ? flows * own.link * sharing_percent / 100 : own.link,
                  children * own.per_child + parents * own.for_parent});
    cost.fill = std::max(cost.fill, reached[place]);
    Time waited{};
    for (int turn = 1; turn <= children; ++turn, ++child) {
      const Costs& below = costs_[child];
      const Time wire = std::max(children * own.link, below.link) + own.latency + below.latency;
      reached[child] =
          reached[place] + waited + turn * own.per_child + directions_ * wire + below.for_parent;
      waited += in_turns_ ? std::max(own.link, below.link) : Time::zero();
    }
  }
  const Time rest = Rate::of(segment_, cost.period).time_for(std::max<Bytes>(0, bytes_ - segment_));
  cost.total = cost.fill + rest;
  return cost;
}

}  // namespace collbench
