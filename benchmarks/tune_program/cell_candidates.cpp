#include "benchmarks/tune_program/cell_candidates.hpp"

#include <algorithm>
#include <map>

#include "benchmarks/tune/shortlist.hpp"
#include "collectives/base/text.hpp"
#include "collectives/calibration/probes.hpp"

namespace collbench {
namespace {

// So many times the cheapest price is more than the model gets wrong.
constexpr int hopeless_factor = 4;
// Each earlier candidate of its family makes a variant count this much dearer, so that a short
// screening tries different algorithms and not one with different parameters.
constexpr int sibling_percent = 25;

bool paces_itself(const Variant& variant) {
  return variant.is_local() && (variant.defaults.pace || variant.defaults.queue);
}

std::string ranked_names(const ProgramCell& cell, const Tuning& tuning,
                         const std::vector<Variant>& offered, Time forcing_cost) {
  const Collective collective = cell.scope.collective;
  const bool needs_local = cell.counts_change && has_traffic(collective);
  std::vector<const Variant*> usable;
  for (const Variant& variant : offered) {
    // At a higher cost, one of Open MPI's would have to halve the time just to break even.
    const bool can_pay = !variant.forced || 2 * forcing_cost < cell.time;
    if (variant.collective == collective && can_pay && (variant.is_local() || !needs_local)) {
      usable.push_back(&variant);
    }
  }
  const CommunicatorSet& set = tuning.communicators[*cell.scope.communicators - 1];
  std::vector<Candidate> candidates =
      shortlist(usable, cell.typical_call,
                platform_of_communicator(tuning, tuning.platform, set[cell.typical_communicator]));
  const Time cheapest = candidates.empty() ? Time{} : candidates[0].price;
  std::erase_if(candidates,
                [&](const Candidate& one) { return one.price > hopeless_factor * cheapest; });
  std::map<std::string, int> siblings;
  for (auto& [name, price] : candidates) {
    const int earlier = siblings[name.substr(0, name.find(':'))]++;
    price += price / 100 * sibling_percent * earlier;
    // The model keeps ranks in step and loses no packets, so it underrates what paces itself.
    if (earlier == 0 && paces_itself(find_variant(collective, name))) {
      price /= hopeless_factor;
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::price);
  std::string names;
  for (const Candidate& candidate : candidates) {
    names += candidate.name + "\n";
  }
  return names;
}

}  // namespace

std::vector<CellCandidate> candidates_for(const ProgramCell& cell, const Tuning& tuning,
                                          const std::vector<Variant>& offered, Time forcing_cost,
                                          const Communicator& ranks) {
  // Rank 0 alone asks the model, which spares the others' cores.
  const std::string names =
      ranks.is_first() ? ranked_names(cell, tuning, offered, forcing_cost) : "";
  rest_until_all_arrive(ranks);
  std::vector<CellCandidate> candidates;
  for (const std::string& name : split(ranks.broadcast_list(names), '\n')) {
    if (!name.empty()) {
      candidates.push_back({name, names_forced_variant(name) ? forcing_cost : Time{}});
    }
  }
  return candidates;
}

}  // namespace collbench
