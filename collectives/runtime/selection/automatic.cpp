#include "collectives/runtime/selection/automatic.hpp"

#include <fmt/core.h>

#include "collectives/runtime/selection/choice.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

Prepared prepare_choice(const Problem& problem, const Site& site, const Parameters& /*none*/) {
  const auto [variant, basis] = make_choice(problem, site.platform, site.tuning,
                                            site.throttle ? Venue::throttled : Venue::benchmark);
  Prepared prepared;
  try {
    prepared = variant.make(problem, site, variant.parameters);
  } catch (const Unsupported& why) {
    // What only trying shows, such as a node without a shared window.
    prepared = find_variant(problem.collective, "native").prepare(problem, site);
    prepared.detail = fmt::format("native, since {} refused: {}", variant.name(), why.what());
    return prepared;
  }
  prepared.detail = fmt::format("{} by {}{}{}", variant.name(), basis,
                                prepared.detail.empty() ? "" : ": ", prepared.detail);
  return prepared;
}

}  // namespace

Variant automatic_variant(Collective collective) {
  return {.collective = collective,
          .family = "auto",
          .description = "Our choice, from a tuning file or else from the cost model",
          .needs = {.speeds = true, .all_counts = true},
          .can_be_throttled = true,
          .make = prepare_choice};
}

}  // namespace collbench
