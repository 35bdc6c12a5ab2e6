#include "benchmarks/patterns/generators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "benchmarks/patterns/grids.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

using Transfers = std::vector<Transfer>;

// The weight of a full-size cell: fine enough to round well, and sums of it cannot overflow.
constexpr Bytes full = GiB;

Bytes share_of_full(double share) {
  return std::llround(share * static_cast<double>(full));
}

template <class Weight>
Transfers dense(int ranks, Weight weight) {
  check_cells(ranks, ranks);
  Transfers cells;
  for (Rank from = 0; from < ranks; ++from) {
    for (Rank to = 0; to < ranks; ++to) {
      if (const Bytes size = weight(from, to); size > 0) {
        cells.push_back({from, to, size});
      }
    }
  }
  return cells;
}

// The k-th most popular of `count` has 1 / k^exponent; which one that is, is drawn.
std::vector<double> popularity(int count, double exponent, Random& random) {
  std::vector<double> shares;
  for (int place = 1; place <= count; ++place) {
    shares.push_back(std::pow(place, -exponent));
  }
  random.shuffle(shares);
  return shares;
}

Transfers uniform(PatternSettings&, int ranks, Random&) {
  return dense(ranks, [](Rank, Rank) { return full; });
}

Transfers hotspot(PatternSettings& settings, int ranks, Random&) {
  const int hot = settings.whole_number("hot", std::min(2, ranks), 1, ranks);
  const Bytes rest = share_of_full(settings.number("rest", 1.0 / 8, 0, 1));
  return dense(ranks, [&](Rank, Rank to) { return to < hot ? full : rest; });
}

// The targets stand in the middle of equal ranges of ranks.
Transfers incast(PatternSettings& settings, int ranks, Random&) {
  const std::int64_t targets = settings.whole_number("targets", std::min(3, ranks), 1, ranks);
  std::vector<Bytes> column(ranks, share_of_full(settings.number("rest", 1.0 / 16, 0, 1)));
  for (std::int64_t target = 0; target < targets; ++target) {
    column[target * (ranks / targets) + ranks / targets / 2] = full;
  }
  return dense(ranks, [&](Rank, Rank to) { return column[to]; });
}

Transfers lognormal(PatternSettings& settings, int ranks, Random& random) {
  const double sigma = settings.number("sigma", 1.2, 0, 3);
  // Leaves room above the median for the largest draw that Box and Muller's method can give.
  constexpr double median = 1 << 20;
  return dense(ranks, [&](Rank from, Rank to) {
    const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
    const double normal = radius * std::cos(2 * std::numbers::pi * random.fraction());
    return from == to ? 0 : std::max<Bytes>(1, std::llround(median * std::exp(sigma * normal)));
  });
}

Transfers zipf(PatternSettings& settings, int ranks, Random& random) {
  const auto shares = popularity(ranks, settings.number("exponent", 1, 0, 4), random);
  return dense(ranks, [&](Rank, Rank to) { return share_of_full(shares[to]); });
}

Transfers sparse(PatternSettings& settings, int ranks, Random& random) {
  const int others = ranks - 1;
  const int peers = settings.whole_number("peers", std::min(4, others), 0, others);
  check_cells(ranks, peers);
  Transfers cells;
  for (Rank from = 0; from < ranks; ++from) {
    // Floyd's sampling: one draw for each peer, however many are wanted.
    std::set<int> distances;
    for (int limit = others - peers + 1; limit <= others; ++limit) {
      if (!distances.insert(1 + random.below(limit)).second) {
        distances.insert(limit);
      }
    }
    for (const int distance : distances) {
      cells.push_back({from, (from + distance) % ranks, full - random.below(full / 2)});
    }
  }
  return cells;
}

// Every token goes to `top` different experts, drawn by popularity; experts are dealt to ranks.
Transfers mixture_of_experts(PatternSettings& settings, int ranks, Random& random) {
  const int experts = ranks * settings.whole_number("experts", 4, 1, 64);
  const int top = settings.whole_number("top", std::min(2, experts), 1, std::min(16, experts));
  const int tokens = settings.whole_number("tokens", 1024, 1, 1 << 20);
  std::vector<double> cumulative = popularity(experts, settings.number("skew", 0.8, 0, 2), random);
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  if (std::int64_t{ranks} * tokens * top > max_generated_cells) {
    throw InputError(
        fmt::format("moe: ranks x tokens x top is over the limit of {}", max_generated_cells));
  }
  Transfers cells;
  std::vector<int> chosen;
  for (Rank from = 0; from < ranks; ++from) {
    std::map<Rank, Bytes> routed;
    for (int token = 0; token < tokens; ++token) {
      for (chosen.clear(); std::ssize(chosen) < top;) {
        const double draw = random.fraction() * cumulative.back();
        auto expert =
            static_cast<int>(std::ranges::lower_bound(cumulative, draw) - cumulative.begin());
        while (std::ranges::find(chosen, expert) != chosen.end()) {
          expert = (expert + 1) % experts;
        }
        chosen.push_back(expert);
        ++routed[expert % ranks];
      }
    }
    for (const auto& [to, count] : routed) {
      cells.push_back({from, to, count});
    }
  }
  return cells;
}

struct Generator {
  std::string_view name;
  Transfers (*generate)(PatternSettings&, int ranks, Random&);
};
constexpr Generator generators[] = {
    {"uniform", uniform},         {"hotspot", hotspot},   {"incast", incast},
    {"lognormal", lognormal},     {"zipf", zipf},         {"sparse", sparse},
    {"stencil", stencil_weights}, {"grid", grid_weights}, {"moe", mixture_of_experts},
};

}  // namespace

void check_cells(int ranks, std::int64_t per_rank) {
  if (ranks * per_rank > max_generated_cells) {
    throw InputError(fmt::format("{} ranks with {} peers each are over the limit of {} cells",
                                 ranks, per_rank, max_generated_cells));
  }
}

std::vector<std::string> generator_names() {
  std::vector<std::string> names;
  for (const Generator& generator : generators) {
    names.emplace_back(generator.name);
  }
  return names;
}

Traffic generate_weights(PatternSettings& settings, int ranks, std::uint64_t seed) {
  Random random{seed};
  const Generator& generator = *std::ranges::find(generators, settings.name(), &Generator::name);
  return {ranks, generator.generate(settings, ranks, random)};
}

}  // namespace collbench
