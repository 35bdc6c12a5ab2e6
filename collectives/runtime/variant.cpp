#include "collectives/runtime/variant.hpp"

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

std::shared_ptr<const Traffic> exchange_counts(const Traffic& known, const Communicator& ranks) {
  std::vector<Transfer> row;
  for (const Block& block : known.sent_by(ranks.rank())) {
    row.push_back({ranks.rank(), block.peer, block.size});
  }
  return std::make_shared<Traffic>(ranks.size(), ranks.allgatherv(row));
}

}  // namespace

bool Variant::serves(const Problem& problem, const Platform& platform) const {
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
    return "Open MPI's algorithms can be forced only in the blocking mode";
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
  Problem informed = problem;
  informed.traffic = exchange_counts(*problem.traffic, context.communicator);
  return make(informed, context, parameters);
}

}  // namespace collbench
