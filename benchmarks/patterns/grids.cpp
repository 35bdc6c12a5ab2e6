#include "benchmarks/patterns/grids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "benchmarks/patterns/generators.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr int max_grid_dimensions = 4;
constexpr int max_grid_radius = 16;

// The largest divisor of `ranks` that is no longer than the side of a cube of them.
int grid_side(int ranks, int dimensions) {
  auto side = static_cast<int>(std::pow(ranks + 0.5, 1.0 / dimensions));
  while (ranks % side != 0) {
    --side;
  }
  return side;
}

// As even as the rank count allows, longest side first.
std::vector<int> even_shape(int ranks, int dimensions) {
  std::vector<int> sides;
  for (; dimensions > 0; --dimensions) {
    ranks /= sides.emplace_back(grid_side(ranks, dimensions));
  }
  std::ranges::sort(sides, std::greater{});
  return sides;
}

std::vector<int> shape_of_grid(PatternSettings& settings, int ranks) {
  std::vector<int> sides = settings.shape("shape", max_grid_dimensions);
  if (sides.empty()) {
    return even_shape(ranks, settings.whole_number("dimensions", 2, 1, max_grid_dimensions));
  }
  if (const double places = std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies{});
      places != ranks) {
    throw InputError(fmt::format("{} has {:.0f} places for {}", settings.finish(), places,
                                 counted(ranks, "rank")));
  }
  return sides;
}

struct Neighbourhood {
  std::vector<int> sides;
  int radius = 1;
  bool has_diagonals = false;
  bool is_periodic = true;

  // Each once, even where a short side wraps round to the same rank, and without the rank itself.
  std::set<Rank> of(Rank rank) const {
    std::set<Rank> found{rank};
    int stride = 1;
    for (auto side = sides.rbegin(); side != sides.rend(); stride *= *side++) {
      const int place = rank / stride % *side;
      const int reach = std::min(radius, *side - 1);
      for (const Rank start : has_diagonals ? found : std::set{rank}) {
        for (int other = place - reach; other <= place + reach; ++other) {
          if (is_periodic || (other >= 0 && other < *side)) {
            found.insert(start + ((other + *side) % *side - place) * stride);
          }
        }
      }
    }
    found.erase(rank);
    return found;
  }
};

}  // namespace

std::vector<Transfer> stencil_weights(PatternSettings& settings, int ranks, Random& /*random*/) {
  std::vector<Transfer> cells;
  int stride = 1;
  for (int left = settings.whole_number("dimensions", 2, 1, max_grid_dimensions); left > 0;
       --left) {
    const int side = grid_side(ranks / stride, left);
    for (Rank from = 0; side > 1 && from < ranks; ++from) {
      const int place = from / stride % side;
      for (const int neighbour : {(place + 1) % side, (place + side - 1) % side}) {
        cells.push_back({from, from + (neighbour - place) * stride, side});
      }
    }
    stride *= side;
  }
  return cells;
}

std::vector<Transfer> grid_weights(PatternSettings& settings, int ranks, Random& /*random*/) {
  const Neighbourhood neighbourhood{
      .sides = shape_of_grid(settings, ranks),
      .radius = settings.whole_number("radius", 1, 1, max_grid_radius),
      .has_diagonals = settings.whole_number("diagonals", 0, 0, 1) == 1,
      .is_periodic = settings.whole_number("periodic", 1, 0, 1) == 1};
  std::vector<Transfer> cells;
  for (Rank from = 0; from < ranks; ++from) {
    const std::set<Rank> neighbours = neighbourhood.of(from);
    check_cells(ranks, std::ssize(neighbours));
    for (const Rank to : neighbours) {
      cells.push_back({from, to, 1});
    }
  }
  return cells;
}

}  // namespace collbench
