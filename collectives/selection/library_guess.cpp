#include "collectives/selection/library_guess.hpp"

#include <algorithm>
#include <map>

#include "collectives/model/platform/simplified.hpp"

namespace collbench {

Variant guess_library_choice(const ScaledDownProblem& scaled_down) {
  const Collective collective = scaled_down.problem.collective;
  const std::vector<std::string>& names = algorithm_table(collective).library_stand_ins;
  const ScaledDownProblem blind{scaled_down.problem, without_speeds(scaled_down.platform)};
  std::vector<PricedVariant> ranked = rank_by_price(names, blind);
  return ranked.empty() ? find_variant(collective, names.at(0)) : std::move(ranked[0].variant);
}

std::optional<Variant> stand_in_for(const Variant& forced) {
  static const std::map<std::string, std::string> renamed{
      {"basic_linear", "linear"},
      {"linear_sync", "windowed"},
      {"pipeline", "chain"},
      {"chain", "chain:fanout=4"},
      {"binary_tree", "binary"},
      {"split_binary_tree", "binary"},
      {"in-order_binary", "binary"},
      {"scatter_allgather", "scatter-allgather"},
      {"scatter_allgather_ring", "scatter-allgather"},
      {"nonoverlapping", "reduce-bcast"},
      {"recursive_doubling", "recursive-doubling"},
      {"recursive_halving", "recursive-halving"},
      {"butterfly", "recursive-halving"},
      {"linear_nb", "linear"},
      {"modified_bruck", "bruck"},
      {"neighbor", "ring"},
      {"segmented_ring", "ring"},
      {"brucks", "bruck"},
      {"k_brucks", "bruck"},
      {"scattered", "linear"},
      {"tree", "binary"},
      {"pipelined_tree", "binary"},
      {"tsp_tree", "binary"},
      {"tsp_ring", "chain"},
      {"scatter_ring_allgather", "scatter-allgather"},
      {"scatter_recursive_doubling_allgather", "scatter-allgather"},
      {"reduce_scatter_gather", "rabenseifner"},
      {"reduce_scatter_allgather", "rabenseifner"},
      {"k_reduce_scatter_allgather", "rabenseifner"},
      {"k_dissemination", "dissemination"}};
  // Where a collective lacks the usual twin, one that is no dearer.
  static const std::map<std::pair<Collective, std::string>, std::string> stand_ins{
      {{Collective::allreduce, "linear"}, "reduce-bcast"},
      {{Collective::allgather, "linear"}, "gather-bcast"},
      {{Collective::allgatherv, "default"}, "gather-bcast"},
      {{Collective::scan, "linear"}, "chain"},
      {{Collective::exscan, "linear"}, "chain"},
      {{Collective::alltoall, "windowed"}, "linear"},
      {{Collective::barrier, "bruck"}, "dissemination"},
      {{Collective::barrier, "double_ring"}, "linear"}};
  std::string name = forced.forced->name;
  name = renamed.contains(name) ? renamed.at(name) : name;
  if (const auto stand_in = stand_ins.find({forced.collective, name});
      stand_in != stand_ins.end()) {
    name = stand_in->second;
  }
  const bool exists = std::ranges::any_of(algorithms(), [&](const Algorithm& algorithm) {
    return algorithm.collective == forced.collective &&
           algorithm.name == name.substr(0, name.find(':'));
  });
  if (!exists) {
    return std::nullopt;
  }
  Variant twin = find_variant(forced.collective, name);
  if (twin.parameters.segment) {
    twin.parameters.segment = forced.parameters.segment.value_or(0);
  }
  return twin;
}

}  // namespace collbench
