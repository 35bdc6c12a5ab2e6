#include "collectives/model/step_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace collbench {
namespace {

// A send or a receive, among those that have one rank as their receiver.
struct End {
  Rank sender;
  int tag;
  StepGraph::Index index;

  auto operator<=>(const End&) const = default;
};

void put_in_order(std::vector<End>& ends) {
  if (!std::ranges::is_sorted(ends)) {
    std::ranges::sort(ends);
  }
}

bool meet(const End& send, const End& receive) {
  return send.sender == receive.sender && send.tag == receive.tag;
}

}  // namespace

StepGraph::StepGraph(const std::vector<Schedule>& schedules) {
  for (const Schedule& schedule : schedules) {
    firsts_.push_back(size() + static_cast<Index>(schedule.steps.size()));
  }
  entries_.reserve(size());
  followers_.reserve(schedules.size());
  for (Rank rank = 0; rank < std::ssize(schedules); ++rank) {
    followers_.emplace_back(schedules[rank]);
    for (const Step& step : schedules[rank].steps) {
      entries_.push_back({&step, rank});
      computes_ |= step.action == Action::compute;
    }
  }
  match_messages();
}

void StepGraph::match_messages() {
  std::vector<std::vector<End>> sends_to(followers_.size());
  std::vector<std::vector<End>> receives_of(followers_.size());
  for (Index index = 0; index < size(); ++index) {
    const Step& end = step(index);
    if (end.action == Action::send) {
      sends_to.at(end.peer).push_back({rank(index), end.tag, index});
    } else if (end.action == Action::receive) {
      receives_of[rank(index)].push_back({end.peer, end.tag, index});
    }
  }
  for (std::size_t receiver = 0; receiver < sends_to.size(); ++receiver) {
    std::vector<End>& sends = sends_to[receiver];
    std::vector<End>& receives = receives_of[receiver];
    put_in_order(sends);
    put_in_order(receives);
    if (!std::ranges::equal(sends, receives, meet)) {
      throw std::logic_error(
          fmt::format("the sends to rank {} do not match its receives", receiver));
    }
    for (std::size_t i = 0; i < sends.size(); ++i) {
      entries_[sends[i].index].counterpart = receives[i].index;
      entries_[receives[i].index].counterpart = sends[i].index;
      sends_.push_back(sends[i].index);
    }
  }
}

}  // namespace collbench
