#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/trees/speed_aware.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

constexpr int max_ranks = 1024;

// By sender, then by receiver.
using Spans = std::vector<std::vector<Time>>;

Spans spans_of(int ranks, const HopCost& cost) {
  Spans spans(ranks, std::vector<Time>(ranks, Time::max()));
  for (Rank from = 0; from < ranks; ++from) {
    for (Rank to = 0; to < ranks; ++to) {
      if (from != to) {
        spans[from][to] = cost(from, to, 1).span;
      }
    }
  }
  return spans;
}

Time cheapest_edge(const std::vector<Time>& spans_from, const std::vector<Rank>& waiting) {
  Time cheapest = Time::max();
  for (const Rank to : waiting) {
    cheapest = std::min(cheapest, spans_from[to]);
  }
  return cheapest;
}

}  // namespace

Tree earliest_completing_edge(int ranks, Rank root, const HopCost& cost, Lookahead lookahead) {
  if (ranks > max_ranks) {
    throw Unsupported(
        fmt::format("weighs every pair of ranks at each step: its planning budget ends at {} ranks",
                    max_ranks));
  }
  const Spans spans = spans_of(ranks, cost);
  std::vector<Rank> informed{root};
  std::vector<Rank> waiting;
  for (int place = 1; place < ranks; ++place) {
    waiting.push_back((root + place) % ranks);
  }
  std::vector<Time> free_at(ranks);
  std::vector<Time> onward(ranks);
  Tree tree{ranks, root};
  while (!waiting.empty()) {
    if (lookahead == Lookahead::cheapest_onward_edge && waiting.size() > 1) {
      for (const Rank rank : waiting) {
        onward[rank] = cheapest_edge(spans[rank], waiting);
      }
    }
    Edge best{};
    Time earliest = Time::max();
    for (const Rank from : informed) {
      for (const Rank to : waiting) {
        if (const Time done = free_at[from] + spans[from][to] + onward[to]; done < earliest) {
          earliest = done;
          best = {from, to};
        }
      }
    }
    const auto [gap, span] = cost(best.parent, best.child, 1);
    free_at[best.child] = free_at[best.parent] + span;
    free_at[best.parent] += gap;
    tree.attach(best.child, best.parent);
    informed.push_back(best.child);
    std::erase(waiting, best.child);
  }
  return tree;
}

}  // namespace collbench
