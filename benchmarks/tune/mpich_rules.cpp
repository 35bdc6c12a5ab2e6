// A file for MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE: a tree of conditions, of which the first
// that holds is followed.

#include <fmt/core.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "benchmarks/tune/library_rules.hpp"

namespace collbench {
namespace {

using Decision = nlohmann::ordered_json;

// With the size that MPICH looks up. Its other collectives have one blocking algorithm.
constexpr std::pair<Collective, std::string_view> mpich_size_keys[] = {
    {Collective::bcast, "avg_msg_size"},       {Collective::reduce, "avg_msg_size"},
    {Collective::allreduce, "avg_msg_size"},   {Collective::alltoall, "avg_msg_size"},
    {Collective::allgather, "total_msg_size"}, {Collective::barrier, ""}};

// With the parameters that it has when it is forced. Each algorithm reads those that it knows.
Decision algorithm_leaf(const Variant& variant) {
  std::string call = name_of(variant.collective);
  call[0] = static_cast<char>(std::toupper(call[0]));
  const std::string& name = variant.forced->name;
  const bool is_bcast = variant.collective == Collective::bcast;
  const std::int64_t fanout = variant.parameters.fanout.value_or(0);
  const Bytes segment = variant.parameters.segment.value_or(0);
  const Bytes usual_segment = is_bcast ? 8 * KiB : 0;
  Decision parameters;
  for (const std::string& parameter : std::vector<std::string>{
           fmt::format("k={}", fanout > 0 ? fanout : 2),
           fmt::format("chunk_size={}", segment > 0 ? segment : usual_segment),
           is_bcast ? "tree_type=kary" : "tree_type=knomial_1", "is_non_blocking=1",
           "recv_pre_posted=0", "buffer_per_child=0", "single_phase_recv=0"}) {
    parameters[parameter] = Decision::object();
  }
  return {{fmt::format("algorithm=MPIR_{}_{}_{}", call, name == "nb" ? "allcomm" : "intra", name),
           parameters}};
}

// A call that does not suit the algorithm keeps MPICH's own choice.
Decision guarded_leaf(const Variant& variant, const Decision& usual) {
  const ForcedAlgorithm& algorithm = *variant.forced;
  Decision decision = algorithm_leaf(variant);
  const auto either = [](const char* first, const Decision& then, const char* second,
                         const Decision& otherwise) {
    return Decision{{first, then}, {second, otherwise}};
  };
  if (needs_predefined_operation(algorithm)) {
    decision = either("count<pow2", usual, "count=any", decision);
    decision = either("is_op_built_in=yes", decision, "is_op_built_in=no", usual);
  }
  if (combines(variant.collective) && !keeps_rank_order(algorithm)) {
    decision = either("is_commutative=yes", decision, "is_commutative=no", usual);
  }
  if (needs_shared_and_separate_nodes(algorithm)) {
    decision = either("comm_hierarchy=parent", decision, "comm_hierarchy=any", usual);
  }
  if (variant.collective == Collective::alltoall) {
    decision = either("is_sendbuf_inplace=yes", usual, "is_sendbuf_inplace=no", decision);
  }
  return decision;
}

Decision by_size(const std::vector<SizeRange>& ranges, std::string_view key, int ranks,
                 const Decision& usual) {
  const auto choice = [&](const SizeRange& range) {
    return range.variant != nullptr ? guarded_leaf(*range.variant, usual) : usual;
  };
  if (ranges.size() == 1) {
    return choice(ranges[0]);
  }
  Decision decision;
  const int blocks = key == "total_msg_size" ? ranks : 1;
  for (std::size_t next = 1; next < ranges.size(); ++next) {
    // MPICH reads the limit into an int.
    const Bytes limit = std::min(ranges[next].from * blocks, 2 * GiB - 1);
    decision.emplace(fmt::format("{}<{}", key, limit), choice(ranges[next - 1]));
  }
  decision[fmt::format("{}=any", key)] = choice(ranges.back());
  return decision;
}

}  // namespace

LibraryRules format_mpich_rules(const std::vector<Series>& all_series, int ranks,
                                const std::vector<Variant>& forced, const std::string& built_in) {
  LibraryRules rules;
  Decision all = Decision::parse(built_in);
  for (const auto& [collective, key] : mpich_size_keys) {
    const std::vector<SizeRange> ranges = size_ranges_of(collective, all_series, forced, false);
    if (ranges.size() > 1 || ranges[0].variant != nullptr) {
      rules.collectives.push_back(collective);
      Decision& usual = all.at("collective=" + name_of(collective)).at("comm_type=intra");
      usual = Decision{{fmt::format("comm_size<{}", ranks), usual},
                       {fmt::format("comm_size<{}", ranks + 1), by_size(ranges, key, ranks, usual)},
                       {"comm_size=any", usual}};
    }
  }
  rules.text = all.dump(1) + "\n";
  return rules;
}

}  // namespace collbench
