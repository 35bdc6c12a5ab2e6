#include "collectives/selection/variants.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/executor/schedule_variants.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/selection/automatic.hpp"

namespace collbench {
namespace {

using Provider = std::vector<Variant> (*)(Collective);

// A new source of variants is one more entry. They are listed in this order.
constexpr Provider providers[] = {
    [](Collective collective) { return std::vector{library_variant(collective)}; },
    automatic_variants, schedule_variants, shared_variants, forced_variants};

// "native-pipeline" is that variant alone, while "native-pipe*" also takes in its segmented twin.
// Parameters apply to those matches that take them, and it is an error if none does.
std::vector<Variant> matches_of(const std::string& pattern, const std::vector<Variant>& known) {
  std::vector<std::string> settings = split(pattern, ':');
  const std::string glob = settings.front() == "all" ? "*" : settings.front();
  settings.erase(settings.begin());

  std::vector<Variant> matches;
  std::vector<std::string> families;
  std::string complaint;
  for (Variant variant : known) {
    if (std::ranges::find(families, variant.family) == families.end()) {
      families.push_back(variant.family);
    }
    if (fnmatch(glob.c_str(), variant.name().c_str(), 0) != 0) {
      continue;
    }
    try {
      variant.parameters = parse_parameters(variant.family, variant.parameters, settings);
      matches.push_back(std::move(variant));
    } catch (const InputError& error) {
      complaint = error.what();
    }
  }
  if (matches.empty()) {
    throw InputError(complaint.empty() ? unknown_name("variant", glob, families) : complaint);
  }
  return matches;
}

}  // namespace

std::vector<Variant> variants_of(Collective collective) {
  std::vector<Variant> variants;
  for (const Provider provide : providers) {
    std::ranges::move(provide(collective), std::back_inserter(variants));
  }
  return variants;
}

Variant find_variant(Collective collective, const std::string& name) {
  std::vector<std::string> settings = split(name, ':');
  const std::string family = settings.front();
  settings.erase(settings.begin());
  std::vector<std::string> families;
  for (Variant& variant : variants_of(collective)) {
    if (variant.family == family) {
      variant.parameters = parse_parameters(family, variant.defaults, settings);
      return std::move(variant);
    }
    if (families.empty() || families.back() != variant.family) {
      families.push_back(variant.family);
    }
  }
  throw InputError(unknown_name(name_of(collective) + " variant", family, families));
}

std::vector<Variant> select_variants(const std::vector<Collective>& collectives,
                                     const std::vector<std::string>& patterns) {
  std::vector<Variant> known;
  for (const Collective collective : collectives) {
    std::ranges::move(variants_of(collective), std::back_inserter(known));
  }
  std::vector<Variant> selected;
  for (const std::string& pattern : patterns) {
    for (Variant& match : matches_of(pattern, known)) {
      const auto is_same = [&](const Variant& other) {
        return other.collective == match.collective && other.name() == match.name();
      };
      if (std::ranges::none_of(selected, is_same)) {
        selected.push_back(std::move(match));
      }
    }
  }
  std::ranges::stable_sort(selected, {}, &Variant::collective);
  return selected;
}

}  // namespace collbench
