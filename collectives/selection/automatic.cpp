#include "collectives/selection/automatic.hpp"

#include <fmt/core.h>

#include "collectives/base/errors.hpp"
#include "collectives/selection/choice.hpp"

namespace collbench {
namespace {

Prepared prepare_choice(const Problem& problem, const RunContext& context,
                        const Parameters& /*none*/) {
  const auto [variant, basis] =
      make_choice(problem, context.platform, context.tuning,
                  context.throttle ? SelectionMode::throttled : SelectionMode::benchmark);
  Prepared prepared;
  try {
    prepared = variant.make(problem, context, variant.parameters);
  } catch (const Unsupported& why) {
    // What only trying shows, such as a node without a shared window.
    prepared = library_variant(problem.collective).prepare(problem, context);
    prepared.detail = fmt::format("native, since {} refused: {}", variant.name(), why.what());
    return prepared;
  }
  prepared.detail = fmt::format("{} by {}{}{}", variant.name(), basis,
                                prepared.detail.empty() ? "" : ": ", prepared.detail);
  return prepared;
}

}  // namespace

std::vector<Variant> automatic_variants(Collective collective) {
  // Between two ranks the variants are different experiments, with nothing to choose.
  if (is_point_to_point(collective)) {
    return {};
  }
  return {{.collective = collective,
           .family = automatic_variant_name,
           .kind = VariantKind::automatic,
           .description = "Our choice, from a tuning file or else from the cost model",
           .needs = {.speeds = true, .all_counts = true},
           .can_be_throttled = true,
           .make = prepare_choice}};
}

}  // namespace collbench
