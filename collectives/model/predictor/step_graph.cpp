#include "collectives/model/predictor/step_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace collbench {
namespace {

// A send or a receive, among those that have one rank as their receiver.
struct End {
  Rank sender;
  int tag;
  StepGraph::Index index;

  auto operator<=>(const End&) const = default;
};

void put_in_order(std::span<End> ends) {
  if (!std::ranges::is_sorted(ends)) {
    std::ranges::sort(ends);
  }
}

bool meet(const End& send, const End& receive) {
  return send.sender == receive.sender && send.tag == receive.tag;
}

}  // namespace

StepGraph::Draft::Draft(const std::vector<Schedule>& schedules) {
  std::size_t steps = 0;
  for (const Schedule& schedule : schedules) {
    steps += schedule.steps.size();
  }
  vertices_.reserve(steps);
  edges_.reserve(steps);
  for (const Schedule& schedule : schedules) {
    for (const Step& step : schedule.steps) {
      add(step);
    }
    end_rank();
  }
}

void StepGraph::Draft::add(const Step& step) {
  for (const StepId earlier : step.after) {
    edges_.emplace_back(firsts_.back() + earlier, size());
  }
  const Bytes bytes = (step.action == Action::send ? step.source : step.target).size;
  // Until the messages are matched, the tag stands in for the counterpart.
  vertices_.push_back(
      {bytes, step.delay, ranks(), step.peer, step.tag, step.action, step.synchronous});
}

StepGraph::StepGraph(Draft draft)
    : vertices_{std::move(draft.vertices_)},
      firsts_{std::move(draft.firsts_)},
      computes_{std::ranges::find(vertices_, Action::compute, &Vertex::action) != vertices_.end()} {
  link_followers(std::exchange(draft.edges_, {}));
  match_messages(static_cast<int>(firsts_.size()) - 1);
}

std::vector<std::int32_t> StepGraph::predecessor_counts() const {
  std::vector<std::int32_t> counts(size());
  for (const Index follower : followers_) {
    ++counts[follower];
  }
  return counts;
}

// Each count becomes the end of its list, and moves back to the start as the list fills.
void StepGraph::link_followers(const std::vector<std::pair<Index, Index>>& edges) {
  follower_starts_.resize(size() + 1);
  for (const auto& [earlier, later] : edges) {
    ++follower_starts_[earlier];
  }
  std::partial_sum(follower_starts_.begin(), follower_starts_.end(), follower_starts_.begin());
  followers_.resize(edges.size());
  for (std::size_t i = edges.size(); i-- > 0;) {
    followers_[--follower_starts_[edges[i].first]] = edges[i].second;
  }
}

void StepGraph::match_messages(int ranks) {
  std::vector<Index> starts(ranks + 1);
  for (const Vertex& vertex : vertices_) {
    if (vertex.action == Action::send) {
      if (vertex.peer < 0 || vertex.peer >= ranks) {
        throw std::logic_error(fmt::format("rank {} sends to rank {}", vertex.rank, vertex.peer));
      }
      ++starts[vertex.peer];
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<End> all_sends(starts.back());
  for (Index index = size() - 1; index >= 0; --index) {
    if (const Vertex& vertex = step(index); vertex.action == Action::send) {
      all_sends[--starts[vertex.peer]] = {vertex.rank, vertex.counterpart, index};
    }
  }
  sends_.reserve(all_sends.size());
  std::vector<End> receives;
  for (Rank receiver = 0; receiver < ranks; ++receiver) {
    receives.clear();
    for (Index index = first_of(receiver); index < first_of(receiver + 1); ++index) {
      if (const Vertex& vertex = step(index); vertex.action == Action::receive) {
        receives.push_back({vertex.peer, vertex.counterpart, index});
      }
    }
    const std::span sends{all_sends.data() + starts[receiver],
                          all_sends.data() + starts[receiver + 1]};
    put_in_order(sends);
    put_in_order(receives);
    if (!std::ranges::equal(sends, receives, meet)) {
      throw std::logic_error(
          fmt::format("the sends to rank {} do not match its receives", receiver));
    }
    for (std::size_t i = 0; i < sends.size(); ++i) {
      vertices_[sends[i].index].counterpart = receives[i].index;
      vertices_[receives[i].index].counterpart = sends[i].index;
      sends_.push_back(sends[i].index);
    }
  }
}

}  // namespace collbench
