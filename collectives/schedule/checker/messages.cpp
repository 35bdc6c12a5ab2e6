#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "collectives/schedule/checker/stages.hpp"

namespace collbench::checker {
namespace {

struct End {
  Rank from;
  Rank to;
  int tag;
  bool receives;
  StepId step;

  Rank rank() const { return receives ? to : from; }
  auto envelope() const { return std::tie(from, to, tag); }
  auto operator<=>(const End&) const = default;
};

// Sorted, which puts each send right before its receive.
std::vector<End> ends_of(const std::vector<Schedule>& schedules) {
  std::vector<End> ends;
  for (Rank rank = 0; rank < std::ssize(schedules); ++rank) {
    for (StepId id = 0; id < std::ssize(schedules[rank].steps); ++id) {
      const Step& step = schedules[rank].steps[id];
      if (step.action == Action::send) {
        ends.push_back({rank, step.peer, step.tag, false, id});
      } else if (step.action == Action::receive) {
        ends.push_back({step.peer, rank, step.tag, true, id});
      }
    }
  }
  std::ranges::stable_sort(ends);
  return ends;
}

}  // namespace

Partners match_messages(const std::vector<Schedule>& schedules) {
  const auto fault = [&](const End& end, const std::string& complaint) {
    return fault_at(end.rank(), schedules[end.rank()], end.step, complaint);
  };
  const std::vector<End> ends = ends_of(schedules);
  for (std::size_t i = 1; i < ends.size(); ++i) {
    if (ends[i].envelope() == ends[i - 1].envelope() && ends[i].receives == ends[i - 1].receives) {
      throw fault(ends[i],
                  fmt::format("shares tag {} with step {}", ends[i].tag, ends[i - 1].step));
    }
  }
  Partners partners;
  for (const Schedule& schedule : schedules) {
    partners.emplace_back(schedule.steps.size(), no_step);
  }
  for (std::size_t i = 0; i < ends.size(); i += 2) {
    const End& end = ends[i];
    if (i + 1 == ends.size() || ends[i + 1].envelope() != end.envelope()) {
      throw fault(
          end, fmt::format("meets no {} with tag {}", end.receives ? "send" : "receive", end.tag));
    }
    const StepId receive = ends[i + 1].step;
    if (schedules[end.from].steps[end.step].source.size !=
        schedules[end.to].steps[receive].target.size) {
      throw fault(end, "differs in size from that rank's " + describe(schedules[end.to], receive));
    }
    partners[end.from][end.step] = receive;
    partners[end.to][receive] = end.step;
  }
  return partners;
}

}  // namespace collbench::checker
