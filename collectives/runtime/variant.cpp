#include "collectives/runtime/variant.hpp"

#include "collectives/base/errors.hpp"

namespace collbench {

Problem with_all_counts(Problem problem, const Communicator& ranks) {
  std::vector<Transfer> row;
  for (const Block& block : problem.traffic->sent_by(ranks.rank())) {
    row.push_back({ranks.rank(), block.peer, block.size});
  }
  problem.traffic = std::make_shared<Traffic>(ranks.size(), ranks.allgatherv(row));
  problem.summary.reset();
  return problem;
}

bool Variant::serves(const Problem& problem, const Platform& platform) const {
  if (problem.summary) {
    return true;
  }
  try {
    if (planner != nullptr) {
      planner({problem, platform, parameters});
    } else if (check) {
      check(problem, platform, parameters);
    }
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

std::string Variant::why_only_blocking() const {
  if (is_point_to_point(collective)) {
    return "the experiments between two ranks have only the blocking mode";
  }
  if (kind == VariantKind::shared_memory) {
    return "shared-memory variants have only the blocking mode";
  }
  if (kind == VariantKind::library_forced) {
    return "the library's algorithms can be forced only in the blocking mode";
  }
  return "";
}

Prepared Variant::prepare(const Problem& problem, const RunContext& context) const {
  if (context.mode != CallMode::blocking && !why_only_blocking().empty()) {
    throw Unsupported(why_only_blocking());
  }
  if (context.throttle && !can_be_throttled) {
    throw Unsupported("--speeds cannot slow its messages; use `collbench lab` to compare with it");
  }
  if (!needs.all_counts || !has_traffic(collective)) {
    return make(problem, context, parameters);
  }
  return make(with_all_counts(problem, context.communicator), context, parameters);
}

}  // namespace collbench
