#include "collectives/schedule/collective.hpp"

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

template <class Predicate>
std::vector<Collective> collectives_where(Predicate holds) {
  std::vector<Collective> collectives;
  for (const CollectiveSpec& spec : collective_specs) {
    if (holds(spec)) {
      collectives.push_back(spec.collective);
    }
  }
  return collectives;
}

}  // namespace

const std::vector<Collective>& all_collectives() {
  static const std::vector all = collectives_where([](const auto& /*any*/) { return true; });
  return all;
}

const std::vector<Collective>& default_collectives() {
  static const std::vector unasked =
      collectives_where([](const auto& spec) { return spec.offered != Offered::when_named; });
  return unasked;
}

const std::vector<Collective>& default_tuned_collectives() {
  static const std::vector unasked =
      collectives_where([](const auto& spec) { return spec.offered == Offered::everywhere; });
  return unasked;
}

const std::vector<Collective>& library_collectives() {
  static const std::vector served =
      collectives_where([](const auto& spec) { return spec.is_served; });
  return served;
}

std::string name_of(Collective collective) {
  return std::string{spec_of(collective).name};
}

Collective parse_collective(std::string_view name) {
  std::vector<std::string> known;
  for (const CollectiveSpec& spec : collective_specs) {
    if (spec.name == name) {
      return spec.collective;
    }
    known.emplace_back(spec.name);
  }
  throw InputError(unknown_name("collective", name, known));
}

}  // namespace collbench
