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

  // Steps as they are written, rank after rank, in a third of the memory that schedules take.
  class Draft {
   public:
    Draft() = default;
    explicit Draft(const std::vector<Schedule>& schedules);

    void add(const Step& step);
    void end_rank() { firsts_.push_back(size()); }
    Index size() const { return static_cast<Index>(vertices_.size()); }
    int ranks() const { return static_cast<int>(firsts_.size()) - 1; }

   private:
    friend StepGraph;

    std::vector<Vertex> vertices_;
    std::vector<Index> firsts_{0};
    // A step, and one that follows it.
    std::vector<std::pair<Index, Index>> edges_;
  };

  // Throws std::logic_error if a send or a receive has no counterpart.
  explicit StepGraph(Draft draft);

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
  void link_followers(const std::vector<std::pair<Index, Index>>& edges);
  void match_messages(int ranks);

  std::vector<Vertex> vertices_;
  std::vector<Index> firsts_;
  std::vector<Index> follower_starts_;
  std::vector<Index> followers_;
  std::vector<Index> sends_;
  bool computes_ = false;
};

}  // namespace collbench
