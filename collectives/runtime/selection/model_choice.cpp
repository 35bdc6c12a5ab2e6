#include "collectives/runtime/selection/model_choice.hpp"

#include <algorithm>

#include "collectives/runtime/selection/pricing.hpp"
#include "collectives/runtime/shared/variants.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

constexpr std::size_t most_steps = 100'000;
constexpr std::size_t most_blocks = 5000;
// Of native's price, what ours must stay under. That price is of a library that chooses well, and
// on unequal ranks a poor choice costs severalfold. On equal ranks it knows as much as we do.
constexpr int clear_win_percent = 100;
constexpr int clear_win_on_equal_ranks_percent = 70;
// With more ranks, the library's trees gain on one rank that reads every note.
constexpr int most_ranks_to_share = 16;

struct Shortlist {
  // What MPI libraries choose from. The first serves every problem.
  std::vector<std::string> textbook;
  // These choose their own trees, fan-outs and segment sizes.
  std::vector<std::string> speed_aware;
};

Shortlist shortlist_for(Collective collective) {
  switch (collective) {
    case Collective::bcast:
      return {{"binomial", "knomial", "linear", "scatter-allgather"},
              {"greedy", "pipeline", "two-level"}};
    case Collective::gather:
      return {{"linear", "binomial"}, {"greedy", "saturating", "two-level"}};
    case Collective::gatherv:
      return {{"linear"}, {"size-aware", "saturating"}};
    case Collective::reduce:
      return {{"linear", "binomial", "knomial", "rabenseifner"},
              {"greedy", "pipeline", "two-level"}};
    case Collective::allreduce:
      return {{"recursive-doubling", "reduce-bcast", "rabenseifner", "ring"},
              {"greedy", "pipeline", "two-level"}};
    case Collective::alltoallv:
      return {{"rotated", "pairwise"}, {"delay"}};
    case Collective::barrier:
      return {{"dissemination", "recursive-doubling", "tree", "linear"}, {}};
    case Collective::scatter:
      return {{"linear", "binomial"}, {}};
    case Collective::allgather:
      return {{"bruck", "recursive-doubling", "ring"}, {}};
    case Collective::alltoall:
      return {{"linear", "pairwise", "bruck"}, {}};
    case Collective::pingpong:
    case Collective::overlap:
      break;
  }
  throw Unsupported(name_of(collective) + " has no algorithms to choose from");
}

// The model prices links, so within a node this is a rule of thumb that measurement may overrule.
Variant choose_within_node(const Problem& problem, const Platform& platform) {
  if (has_shared_variants(problem.collective) && problem.ranks > 1 &&
      problem.ranks <= most_ranks_to_share) {
    Variant shared = find_variant(problem.collective, "shared");
    if (shared.serves(problem, platform)) {
      return shared;
    }
  }
  return find_variant(problem.collective, "native");
}

struct Priced {
  Variant variant;
  Time time;
};

// Cheapest first; of equals, the first named.
std::vector<Priced> rank_by_price(const std::vector<std::string>& names, const Miniature& model) {
  std::vector<Priced> priced;
  for (const std::string& name : names) {
    Variant variant = find_variant(model.problem.collective, name);
    if (const std::optional<Time> time = price(variant, model, most_steps)) {
      priced.push_back({std::move(variant), *time});
    }
  }
  std::ranges::stable_sort(priced, {}, &Priced::time);
  return priced;
}

// The library cannot see speeds: it takes what would be best if all ranks were like the fastest.
std::optional<Time> price_native(const Shortlist& shortlist, const Miniature& model) {
  Miniature blind = model;
  blind.platform.pairs.clear();
  const RankSpeed fastest = std::ranges::max(model.platform.speeds, {}, &RankSpeed::link);
  for (RankSpeed& speed : blind.platform.speeds) {
    const int node = speed.node;
    speed = fastest;
    speed.node = node;
  }
  const std::vector<Priced> ranked = rank_by_price(shortlist.textbook, blind);
  return ranked.empty() ? std::nullopt : price(ranked[0].variant, model, most_steps);
}

// Planning alone would take too long.
bool is_too_dense(const Problem& problem) {
  std::size_t blocks = 0;
  for (Rank rank = 0; has_traffic(problem.collective) && rank < problem.ranks; ++rank) {
    blocks += problem.traffic->sent_by(rank).size();
  }
  return blocks > most_blocks;
}

}  // namespace

Variant choose_by_model(const Problem& problem, const Platform& platform, bool may_be_native) {
  if (may_be_native && platform.nodes() == 1) {
    return choose_within_node(problem, platform);
  }
  const Shortlist shortlist = shortlist_for(problem.collective);
  Variant standing =
      find_variant(problem.collective, may_be_native ? "native" : shortlist.textbook[0]);
  if (is_too_dense(problem)) {
    return standing;
  }
  const Miniature model = miniature_of(problem, platform);
  std::vector<std::string> names = shortlist.speed_aware;
  // A sample of the ranks would flatter rings and flat trees.
  if (model.problem.ranks == problem.ranks) {
    names.insert(names.begin(), shortlist.textbook.begin(), shortlist.textbook.end());
  }
  Time to_beat = Time::max();
  if (may_be_native) {
    const bool is_even = speed_classes(platform).size() == 1;
    to_beat = price_native(shortlist, model).value_or(Time::zero()) / 100 *
              (is_even ? clear_win_on_equal_ranks_percent : clear_win_percent);
  }
  for (Priced& candidate : rank_by_price(names, model)) {
    if (candidate.time < to_beat && candidate.variant.serves(problem, platform)) {
      return std::move(candidate.variant);
    }
  }
  return standing;
}

}  // namespace collbench
