#include "collectives/selection/model_choice.hpp"

#include <algorithm>

#include "collectives/algorithms/flows/long_message.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/model/link_loads.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/selection/library_guess.hpp"
#include "collectives/selection/pricing.hpp"
#include "collectives/selection/summary_choice.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_blocks = 5000;
// Of native's price, what ours must stay under. That price is of a library that chooses well, and
// on unequal ranks a poor choice costs severalfold. On equal ranks it knows as much as we do.
// Where uplinks or short queues are in the way, it is blind to what decides the time.
constexpr int to_beat_percent = 100;
constexpr int to_beat_on_equal_ranks_percent = 70;
constexpr int to_beat_when_congested_percent = 125;
// Where overheads decide, the model cannot tell apart orders of the same messages more finely.
constexpr int to_beat_when_short_percent = 97;
constexpr int drift_percent = 110;
// A call is taken to be limited by its links if they need so many times as long as its overheads.
constexpr int link_bound_factor = 4;
// With more ranks, the library's trees gain on one rank that reads every other's ring.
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

// Pricing it would take too long.
bool is_too_dense(const Problem& problem) {
  std::size_t blocks = 0;
  for (Rank rank = 0; has_traffic(problem.collective) && rank < problem.ranks; ++rank) {
    blocks += problem.traffic->sent_by(rank).size();
  }
  // Regular exchanges are planned whole, and problems with shares cannot be scaled down.
  const bool involves_all_pairs =
      has_shares(problem.collective) ||
      (problem.spec().input == Input::block_per_receiver && !has_traffic(problem.collective) &&
       !has_root(problem.collective) && !combines(problem.collective));
  return (involves_all_pairs ? std::size_t{1} * problem.ranks * problem.ranks : blocks) >
         max_blocks;
}

// Direct messages reach the bound however they are ordered, unless a queue overflows or an uplink
// starves some of them.
bool needs_pacing(const Problem& problem, const Platform& platform, const Topology& topology) {
  const Bytes fullest = std::ranges::max(min_link_loads(problem, topology));
  const Time overheads = problem.ranks * (platform[0].send_overhead + platform[0].receive_overhead);
  return (platform.port_queue && fullest > *platform.port_queue) ||
         (topology.has_uplinks() && link_bound(problem, topology) > link_bound_factor * overheads);
}

std::optional<Variant> choose_unpriced(const Problem& problem, const Platform& platform,
                                       const Topology& topology) {
  const AlgorithmTable& table = algorithm_table(problem.collective);
  // A plan of all pairs is made only where they are all at hand already.
  const bool is_local = !has_traffic(problem.collective) && !table.local_variant.empty();
  Variant paced =
      find_variant(problem.collective, is_local ? table.local_variant : table.dense_variant);
  return needs_pacing(problem, platform, topology) && paced.serves(problem, platform)
             ? std::optional{std::move(paced)}
             : std::nullopt;
}

std::vector<std::string> names_to_price(const Problem& problem, const ScaledDownProblem& model) {
  const AlgorithmTable& table = algorithm_table(problem.collective);
  std::vector<std::string> names = table.auto_candidates;
  // A sample of the ranks would flatter rings and flat trees.
  if (model.problem.ranks == problem.ranks) {
    names.insert(names.begin(), table.library_stand_ins.begin(), table.library_stand_ins.end());
  }
  // SimGrid lets a pair's messages share a link, which stalls a pipeline that is not paced.
  if (time_is_simulated()) {
    std::erase_if(names, [&](const std::string& name) {
      const Variant variant = find_variant(problem.collective, name);
      return variant.planner == pipeline_plan && !variant.parameters.pace;
    });
  }
  return names;
}

// Long blocks can give it more steps than are priced.
bool lacks_dense_variant(const std::vector<PricedVariant>& priced, const AlgorithmTable& table) {
  return !table.dense_variant.empty() &&
         std::ranges::none_of(priced, [&](const PricedVariant& one) {
           return one.variant.family == table.dense_variant;
         });
}

// Only what a library might run says that it is in trouble.
bool is_overflowing_stand_in(const PricedVariant& one) {
  return one.overflows_a_queue && one.variant.kind == VariantKind::textbook;
}

std::optional<Variant> first_that_serves(const std::vector<PricedVariant>& candidates, Time to_beat,
                                         const Problem& problem, const Platform& platform) {
  for (const PricedVariant& candidate : candidates) {
    if (candidate.time < to_beat && candidate.variant.serves(problem, platform)) {
      return candidate.variant;
    }
  }
  return std::nullopt;
}

// What one of ours must stay under to be taken instead of the library.
Time price_to_beat(const ScaledDownProblem& model, const Platform& platform, bool is_congested) {
  const std::vector<PricedVariant> guess =
      rank_by_price({guess_library_choice(model).name()}, model);
  if (guess.empty() || guess[0].overflows_a_queue) {
    return guess.empty() ? Time::zero() : Time::max();
  }
  if (is_congested) {
    return guess[0].time / 100 * to_beat_when_congested_percent;
  }
  const bool is_short =
      link_bound_factor * link_bound(model.problem, Topology{model.platform}) < guess[0].time;
  const int percent = speed_classes(platform).size() == 1 ? to_beat_on_equal_ranks_percent
                      : is_short                          ? to_beat_when_short_percent
                                                          : to_beat_percent;
  return guess[0].time / 100 * percent;
}

}  // namespace

Variant choose_by_model(const Problem& problem, const Platform& platform, bool may_be_native) {
  if (may_be_native && platform.nodes() == 1) {
    return choose_within_node(problem, platform);
  }
  if (problem.summary) {
    return choose_by_summary(problem, platform);
  }
  const AlgorithmTable& table = algorithm_table(problem.collective);
  if (table.library_stand_ins.empty()) {
    throw Unsupported(name_of(problem.collective) + " has no algorithms to choose from");
  }
  const Variant fallback = may_be_native
                               ? library_variant(problem.collective)
                               : find_variant(problem.collective, table.library_stand_ins[0]);
  const Topology topology{platform};
  if (is_too_dense(problem)) {
    return choose_unpriced(problem, platform, topology).value_or(fallback);
  }
  const ScaledDownProblem model = scale_down(problem, platform);
  std::vector<PricedVariant> candidates = rank_by_price(names_to_price(problem, model), model);
  if (lacks_dense_variant(candidates, table)) {
    if (std::optional<Variant> paced = choose_unpriced(problem, platform, topology)) {
      return std::move(*paced);
    }
  }
  const auto overflowing = std::ranges::count(candidates, true, &PricedVariant::overflows_a_queue);
  const bool is_congested =
      topology.has_uplinks() || std::ranges::any_of(candidates, is_overflowing_stand_in);
  Time to_beat = may_be_native ? price_to_beat(model, platform, is_congested) : Time::max();
  if (overflowing < std::ssize(candidates)) {
    std::erase_if(candidates, [](const PricedVariant& one) { return one.overflows_a_queue; });
  } else if (may_be_native) {
    to_beat = std::min(to_beat, price(guess_library_choice(model), model).value_or(Time::zero()));
  }
  if (is_congested) {
    // The model keeps the ranks in step. In a textbook algorithm real ones drift apart, and then
    // collide.
    std::ranges::stable_sort(candidates, {}, [](const PricedVariant& one) {
      return one.time * (one.variant.kind == VariantKind::textbook ? drift_percent : 100);
    });
  }
  return first_that_serves(candidates, to_beat, problem, platform).value_or(fallback);
}

}  // namespace collbench
