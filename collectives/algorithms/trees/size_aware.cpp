#include <algorithm>

#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {
namespace {

// Consecutive ranks, whose blocks `head` holds at time `done`.
struct Run {
  Rank head;
  Bytes size;
  Time done;
};

// Each round of merging halves the messages that the root must take, but moves data once more.
class Merging {
 public:
  Merging(const Platform& platform, Rank root, const Traffic& traffic)
      : platform_{platform}, root_{root} {
    for (Rank rank = 0; rank < platform.ranks(); ++rank) {
      if (rank != root) {
        runs_.push_back({rank, traffic.at_sender(rank, root).size, Time::zero()});
      }
    }
  }

  // Returns whether any runs merged. None may grow across the root.
  bool merge_neighbours() {
    std::vector<Run> merged;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (i + 1 < runs_.size() && (runs_[i].head < root_) == (runs_[i + 1].head < root_)) {
        merged.push_back(merge(runs_[i], runs_[i + 1]));
        ++i;
      } else {
        merged.push_back(runs_[i]);
      }
    }
    std::swap(runs_, merged);
    return runs_.size() < merged.size();
  }

  struct Outcome {
    Time time;
    // In the order in which the data moves.
    Edges edges;
  };

  // With no further round: the root takes the runs as they arrive.
  Outcome finish() const {
    std::vector<std::pair<Time, std::size_t>> arrivals;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const auto [gap, span] = hop(root_, runs_[i]);
      arrivals.emplace_back(runs_[i].done + span - gap, i);
    }
    std::sort(arrivals.begin(), arrivals.end());
    Run whole{root_, 0, Time::zero()};
    Edges edges = edges_;
    for (const auto& [arrival, i] : arrivals) {
      whole = absorb(whole, runs_[i]);
      edges.push_back({root_, runs_[i].head});
    }
    return {whole.done, std::move(edges)};
  }

 private:
  // An empty run sends no message.
  Hop hop(Rank receiver, const Run& run) const {
    return run.size == 0 ? Hop{} : upward_hop(platform_, receiver, run.head, run.size);
  }

  Run absorb(const Run& receiver, const Run& sender) const {
    const auto [gap, span] = hop(receiver.head, sender);
    return {receiver.head, receiver.size + sender.size,
            std::max(receiver.done + gap, sender.done + span)};
  }

  // The head must also pass the result on, which is what rules out a slow one.
  Run merge(const Run& left, const Run& right) {
    const Run at_left = absorb(left, right);
    const Run at_right = absorb(right, left);
    const auto passed_on = [&](const Run& run) {
      const RankSpeed& speed = platform_[run.head];
      return run.done + speed.send_overhead + speed.latency + speed.wire_time(run.size);
    };
    const bool left_receives = passed_on(at_left) <= passed_on(at_right);
    edges_.push_back(left_receives ? Edge{left.head, right.head} : Edge{right.head, left.head});
    return left_receives ? at_left : at_right;
  }

  const Platform& platform_;
  Rank root_;
  std::vector<Run> runs_;
  Edges edges_;
};

}  // namespace

Tree size_aware_tree(const Platform& platform, Rank root, const Traffic& traffic) {
  Merging merging{platform, root, traffic};
  Merging::Outcome best = merging.finish();
  while (merging.merge_neighbours()) {
    if (Merging::Outcome deeper = merging.finish(); deeper.time < best.time) {
      best = std::move(deeper);
    }
  }
  std::ranges::reverse(best.edges);
  return tree_of(best.edges, root);
}

}  // namespace collbench
