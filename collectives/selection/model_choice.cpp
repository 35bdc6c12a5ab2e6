#include "collectives/selection/model_choice.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/selection/library_guess.hpp"
#include "collectives/selection/pricing.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_blocks = 5000;
// Of native's price, what ours must stay under. That price is of a library that chooses well, and
// on unequal ranks a poor choice costs severalfold. On equal ranks it knows as much as we do.
constexpr int clear_win_percent = 100;
constexpr int clear_win_on_equal_ranks_percent = 70;
// With more ranks, the library's trees gain on one rank that reads every note.
constexpr int max_ranks_to_share = 16;

// The model prices links, so within a node this is a rule of thumb that measurement may overrule.
Variant choose_within_node(const Problem& problem, const Platform& platform) {
  if (problem.ranks > 1 && problem.ranks <= max_ranks_to_share) {
    for (Variant& shared : shared_variants(problem.collective)) {
      if (shared.serves(problem, platform)) {
        return std::move(shared);
      }
    }
  }
  return library_variant(problem.collective);
}

// Planning alone would take too long.
bool is_too_dense(const Problem& problem) {
  std::size_t blocks = 0;
  for (Rank rank = 0; has_traffic(problem.collective) && rank < problem.ranks; ++rank) {
    blocks += problem.traffic->sent_by(rank).size();
  }
  return blocks > max_blocks;
}

}  // namespace

Variant choose_by_model(const Problem& problem, const Platform& platform, bool may_be_native) {
  if (may_be_native && platform.nodes() == 1) {
    return choose_within_node(problem, platform);
  }
  const AlgorithmTable& table = algorithm_table(problem.collective);
  if (table.library_like.empty()) {
    throw Unsupported(name_of(problem.collective) + " has no algorithms to choose from");
  }
  Variant fallback = may_be_native ? library_variant(problem.collective)
                                   : find_variant(problem.collective, table.library_like[0]);
  if (is_too_dense(problem)) {
    return fallback;
  }
  const ReducedProblem model = reduce_problem(problem, platform);
  std::vector<std::string> names = table.self_tuning;
  // A sample of the ranks would flatter rings and flat trees.
  if (model.problem.ranks == problem.ranks) {
    names.insert(names.begin(), table.library_like.begin(), table.library_like.end());
  }
  Time to_beat = Time::max();
  if (may_be_native) {
    const bool is_even = speed_classes(platform).size() == 1;
    to_beat = price(guess_library_choice(model), model).value_or(Time::zero()) / 100 *
              (is_even ? clear_win_on_equal_ranks_percent : clear_win_percent);
  }
  for (PricedVariant& candidate : rank_by_price(names, model)) {
    if (candidate.time < to_beat && candidate.variant.serves(problem, platform)) {
      return std::move(candidate.variant);
    }
  }
  return fallback;
}

}  // namespace collbench
