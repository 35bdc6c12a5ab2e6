#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "collectives/schedule/checker/stages.hpp"

namespace collbench::checker {
namespace {

// The entries of this many ranks are followed in one pass, so that memory follows the steps alone.
constexpr int ranks_per_pass = 512;
using Entered = std::bitset<ranks_per_pass>;

// What each step knows, once it is done, about the entry of the ranks from `first` on.
class KnownEntries {
 public:
  KnownEntries(const std::vector<Schedule>& schedules, Rank first)
      : schedules_{schedules}, first_{first} {
    for (const Schedule& schedule : schedules) {
      when_done_.emplace_back(schedule.steps.size());
    }
  }

  // A plain send may be done before its receiver has even entered, so it learns nothing.
  void finish(Place place, const Partners& partners) {
    const Step& step = schedules_[place.rank].steps[place.id];
    Entered& known = when_done_[place.rank][place.id] = at_start(place);
    if (step.action == Action::receive || (step.action == Action::send && step.synchronous)) {
      known |= at_start({step.peer, partners[place.rank][place.id]});
    }
  }

  Entered on_leaving(Rank rank) const {
    Entered known = on_entering(rank);
    for (const Entered& of_step : when_done_[rank]) {
      known |= of_step;
    }
    return known;
  }

 private:
  Entered on_entering(Rank rank) const {
    return rank >= first_ && rank - first_ < ranks_per_pass ? Entered{}.set(rank - first_)
                                                            : Entered{};
  }

  Entered at_start(Place place) const {
    Entered known = on_entering(place.rank);
    for (const StepId earlier : schedules_[place.rank].steps[place.id].after) {
      known |= when_done_[place.rank][earlier];
    }
    return known;
  }

  const std::vector<Schedule>& schedules_;
  Rank first_;
  std::vector<std::vector<Entered>> when_done_;
};

}  // namespace

void check_barrier(const std::vector<Schedule>& schedules, const Partners& partners,
                   const std::vector<Place>& order, Budget& budget) {
  const auto ranks = static_cast<int>(schedules.size());
  budget.spend(order.size() * divide_up(ranks, ranks_per_pass));
  for (Rank first = 0; first < ranks; first += ranks_per_pass) {
    KnownEntries knowledge{schedules, first};
    for (const Place place : order) {
      knowledge.finish(place, partners);
    }
    const std::size_t followed = std::min(ranks_per_pass, ranks - first);
    for (Rank rank = 0; rank < ranks; ++rank) {
      const Entered known = knowledge.on_leaving(rank);
      for (std::size_t i = 0; known.count() < followed; ++i) {
        if (!known[i]) {
          throw Fault{fmt::format("rank {} can leave before rank {} has entered", rank, first + i)};
        }
      }
    }
  }
}

}  // namespace collbench::checker
