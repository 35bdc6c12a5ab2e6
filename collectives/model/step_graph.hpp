#pragma once

#include <vector>

#include "collectives/schedule/schedule.hpp"

namespace collbench {

// All ranks' steps under one numbering, rank after rank, with each send joined to its receive.
class StepGraph {
 public:
  using Index = std::int32_t;

  // Throws std::logic_error if a send or a receive has no counterpart.
  explicit StepGraph(const std::vector<Schedule>& schedules);

  Index size() const { return firsts_.back(); }
  // A rank's steps end where the next rank's begin.
  Index first_of(Rank rank) const { return firsts_[rank]; }
  Rank rank(Index index) const { return entries_[index].rank; }
  const Step& step(Index index) const { return *entries_[index].step; }
  Index counterpart(Index index) const { return entries_[index].counterpart; }
  // By receiver, then sender: the messages of one pair stand together.
  const std::vector<Index>& sends() const { return sends_; }
  // Whether any rank ever leaves MPI.
  bool computes() const { return computes_; }

  template <class Visit>
  void each_follower(Index index, Visit visit) const {
    const Index first = first_of(rank(index));
    followers_[rank(index)].each_of(index - first, [&](StepId step) { visit(first + step); });
  }

 private:
  struct Entry {
    const Step* step;
    Rank rank;
    Index counterpart = no_step;
  };

  void match_messages();

  std::vector<Entry> entries_;
  std::vector<Index> firsts_{0};
  std::vector<Followers> followers_;
  std::vector<Index> sends_;
  bool computes_ = false;
};

}  // namespace collbench
