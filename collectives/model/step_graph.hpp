#pragma once

#include <span>
#include <vector>

#include "collectives/schedule/schedule.hpp"

namespace collbench {

// All ranks' steps under one numbering, rank after rank, with each send joined to its receive.
// A few flat arrays hold them: with many ranks, allocations and cache misses set the time.
class StepGraph {
 public:
  using Index = std::int32_t;

  // What of a Step bears on its time.
  struct Vertex {
    Bytes size;
    Time delay;
    Rank rank;
    Rank peer;
    Index counterpart;
    Action action;
    bool synchronous;
  };

  // Throws std::logic_error if a send or a receive has no counterpart.
  explicit StepGraph(const std::vector<Schedule>& schedules);

  Index size() const { return firsts_.back(); }
  // A rank's steps end where the next rank's begin.
  Index first_of(Rank rank) const { return firsts_[rank]; }
  const Vertex& step(Index index) const { return vertices_[index]; }
  Rank rank(Index index) const { return vertices_[index].rank; }
  Index counterpart(Index index) const { return vertices_[index].counterpart; }
  // By receiver, then sender: the messages of one pair stand together.
  const std::vector<Index>& sends() const { return sends_; }
  // Whether any rank ever leaves MPI.
  bool computes() const { return computes_; }

  std::span<const Index> followers(Index index) const {
    return {followers_.data() + follower_starts_[index],
            followers_.data() + follower_starts_[index + 1]};
  }
  // For each step, how many it follows.
  std::vector<std::int32_t> predecessor_counts() const;

 private:
  void link_followers(const std::vector<Schedule>& schedules);
  void match_messages(int ranks);

  std::vector<Vertex> vertices_;
  std::vector<Index> firsts_{0};
  std::vector<Index> follower_starts_;
  std::vector<Index> followers_;
  std::vector<Index> sends_;
  bool computes_ = false;
};

}  // namespace collbench
