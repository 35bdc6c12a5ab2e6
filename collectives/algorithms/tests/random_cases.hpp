#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "collectives/algorithms/registry.hpp"
#include "collectives/base/random.hpp"

// Seeded problems, platforms and parameters for property tests.
namespace collbench {

template <class Item>
Item one_of(Random& random, std::initializer_list<Item> items) {
  return items.begin()[random.below(items.size())];
}

// From 0 to `most`, with every order of magnitude about as likely.
inline Bytes random_size(Random& random, Bytes most) {
  Bytes limit = most;
  for (int halvings = random.below(20); halvings > 0 && limit > 2; --halvings) {
    limit /= 2;
  }
  return random.below(limit + 1);
}

// Full, sparse or empty, even or uneven, and sometimes with one rank that receives the most.
inline std::shared_ptr<const Traffic> random_traffic(Random& random, const Problem& problem) {
  const double density = one_of(random, {1.0, 1.0, 1.0, 0.6, 0.6, 0.1, 0.0});
  const bool even = random.below(3) == 0;
  const Rank hotspot = random.below(2 * problem.ranks);
  // In place, MPI has two ranks swap blocks of one size.
  const bool mirrored = !has_root(problem.collective) && problem.is_in_place(0);
  std::vector<Transfer> cells;
  for (Rank from = 0; from < problem.ranks; ++from) {
    Bytes size = problem.bytes;
    for (Rank to = mirrored ? from : 0, edges = 0; to < problem.ranks; ++to) {
      const bool is_legal = problem.is_source(from) &&
                            (problem.spec().receivers == Receivers::all || to == problem.root);
      if (!is_legal || random.fraction() >= density) {
        continue;
      }
      const Sizes sizes = problem.spec().sizes;
      if (sizes == Sizes::by_pair || (sizes == Sizes::by_rank && edges++ == 0)) {
        const Bytes scale = to == hotspot ? problem.bytes : divide_up(problem.bytes, 8);
        size = even ? scale : random.below(scale + 1);
      }
      cells.push_back({from, to, size});
      if (mirrored && from != to) {
        cells.push_back({to, from, size});
      }
    }
  }
  return std::make_shared<Traffic>(problem.ranks, std::move(cells));
}

// Even or uneven, and often with empty ones.
inline std::shared_ptr<const Shares> random_shares(Random& random, const Problem& problem) {
  const double density = one_of(random, {1.0, 1.0, 0.6, 0.1});
  const bool even = random.below(4) == 0;
  const Bytes elements = problem.bytes / problem.element_size;
  std::vector<Bytes> sizes(problem.ranks);
  for (Bytes& size : sizes) {
    size = (even ? elements : random_size(random, elements)) * problem.element_size;
    size = random.fraction() < density ? size : 0;
  }
  return std::make_shared<Shares>(sizes);
}

inline Problem random_problem(Random& random, Collective collective, int ranks,
                              Bytes max_bytes = 512 * KiB) {
  Problem problem{.collective = collective, .ranks = ranks};
  if (has_root(collective)) {
    problem.root = one_of(random, {0, ranks - 1, random.below(ranks), random.below(ranks)});
  }
  if (combines(collective)) {
    problem.element_size = one_of(random, {1, 4, 8, 12, 16});
    problem.commutative = random.below(3) > 0;
  }
  problem.bytes = random_size(random, max_bytes / problem.element_size) * problem.element_size;
  problem.in_place = random.below(3) == 0;
  if (has_traffic(collective)) {
    problem.traffic = random_traffic(random, problem);
  } else if (has_shares(collective)) {
    problem.shares = random_shares(random, problem);
  }
  return problem;
}

// Nodes of one to four speeds in any order, a third of the time with several ranks each.
inline Platform random_platform(Random& random, int ranks) {
  std::vector<double> classes{1};
  for (int more = random.below(4); more > 0; --more) {
    classes.push_back(classes.back() * one_of(random, {0.5, 0.25, 0.125}));
  }
  const int max_per_node = random.below(3) == 0 ? 2 + random.below(3) : 1;
  std::vector<int> node_of;
  std::vector<double> speeds;
  for (int node = 0; std::ssize(speeds) < ranks; ++node) {
    const std::size_t filled = speeds.size() + 1 + random.below(max_per_node);
    speeds.resize(filled, classes[random.below(classes.size())]);
    node_of.resize(filled, node);
  }
  Platform base = nominal_platform(ranks);
  const Rate link = Rate::of_mbit(one_of(random, {400, 10'000, 100'000}));
  const Time latency{one_of(random, {500, 1000, 25'000})};
  std::vector<Rank> order;
  for (Rank rank = 0; rank < ranks; ++rank) {
    base.speeds[rank].link = link;
    base.speeds[rank].latency = latency;
    base.speeds[rank].node = node_of[rank];
    order.push_back(rank);
  }
  base.burst = one_of<Bytes>(random, {0, 16 * KiB});
  if (random.below(2) == 0) {
    random.shuffle(order);
  }
  return with_speeds(base, speeds).subset(order);
}

// Puts the nodes into up to five racks, up to three deep, with uplinks from thin to idle. Some
// nodes may hang from a higher switch.
inline Platform with_random_racks(Random& random, Platform platform) {
  const Rate fastest = std::ranges::max(platform.speeds, {}, &RankSpeed::link).link;
  for (int rack = 0, count = 2 + random.below(4); rack < count; ++rack) {
    platform.racks.push_back(
        {Rate::of_mbit(fastest.mbit() * one_of(random, {0.1, 0.3, 1., 2., 9.})),
         Time{one_of(random, {0, 5000})},
         rack > 0 && random.below(4) == 0 ? random.below(rack) : no_rack});
  }
  std::vector<int> rack_of(platform.nodes());
  std::ranges::generate(rack_of, [&] {
    return random.below(8) == 0 ? no_rack : random.below(static_cast<int>(platform.racks.size()));
  });
  for (RankSpeed& speed : platform.speeds) {
    speed.rack = rack_of[speed.node];
  }
  return platform;
}

// Each parameter that the variant takes keeps its default or gets another legal value.
inline Parameters random_parameters(Random& random, Parameters defaults, const Problem& problem) {
  const auto vary = [&](std::optional<std::int64_t>& parameter, std::int64_t value) {
    if (parameter && random.below(3) > 0) {
      parameter = value;
    }
  };
  vary(defaults.segment, one_of<Bytes>(random, {0, problem.bytes / (1 + random.below(12)) + 1}));
  vary(defaults.fanout, one_of(random, {1, 2, 3, 5, 40}));
  vary(defaults.radix, one_of(random, {2, 3, 5, 40}));
  vary(defaults.window, one_of(random, {1, 2, 3, 40}));
  vary(defaults.gap, random.below(100));
  vary(defaults.pace, one_of(random, {10, 90, 100, 1000}));
  vary(defaults.queue, one_of<Bytes>(random, {0, 1000, 64 * KiB, 4 * MiB}));
  vary(defaults.compute, random.below(1000));
  vary(defaults.trees, one_of(random, {1, 2, 3, 7}));
  return defaults;
}

// The problem as one rank sees it before any counts are exchanged.
inline Problem own_view(Problem problem, Rank rank) {
  if (problem.traffic) {
    std::vector<Transfer> cells = problem.traffic->transfers();
    std::erase_if(cells,
                  [&](const Transfer& cell) { return cell.from != rank && cell.to != rank; });
    problem.traffic = std::make_shared<Traffic>(problem.ranks, std::move(cells));
    problem.bytes = 0;
  }
  return problem;
}

inline std::string describe(const Problem& problem) {
  return name_of(problem.collective) + " of " + std::to_string(problem.bytes) +
         " bytes in elements of " + std::to_string(problem.element_size) + " on " +
         std::to_string(problem.ranks) + " ranks, root " + std::to_string(problem.root) +
         (problem.in_place ? ", in place" : "") + (problem.commutative ? "" : ", not commutative");
}

}  // namespace collbench
