#include "collectives/selection/automatic.hpp"

#include <fmt/core.h>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/native.hpp"
#include "collectives/selection/choice.hpp"

namespace collbench {
namespace {

bool has_mode(const Variant& variant, CallMode mode) {
  return mode == CallMode::blocking ||
         (variant.why_only_blocking().empty() &&
          (!variant.is_library() || library_has_call(variant.collective, mode)));
}

Choice choice_in_mode(const Problem& problem, const RunContext& context) {
  const auto choose = [&](const Tuning* tuning, SelectionMode among) {
    return make_choice(problem, context.platform, tuning, among);
  };
  Choice choice = choose(context.tuning,
                         context.throttle ? SelectionMode::throttled : SelectionMode::benchmark);
  if (!has_mode(choice.variant, context.mode) && context.tuning != nullptr) {
    choice = choose(nullptr, SelectionMode::benchmark);
  }
  // What a throttle can slow are our schedules, and they have every mode.
  return has_mode(choice.variant, context.mode) ? choice
                                                : choose(nullptr, SelectionMode::throttled);
}

Prepared prepare_choice(const Problem& problem, const RunContext& context,
                        const Parameters& /*none*/) {
  const auto [variant, basis] = choice_in_mode(problem, context);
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
