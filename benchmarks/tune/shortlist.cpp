#include "benchmarks/tune/shortlist.hpp"

#include <algorithm>

#include "collectives/model/bounds.hpp"
#include "collectives/selection/library_guess.hpp"
#include "collectives/selection/pricing.hpp"
#include "collectives/selection/traffic_shape.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_variations = 2;

// One parameter changed at a time, and only those that the user left alone.
std::vector<Variant> variations_of(const Variant& variant, Bytes size) {
  std::vector<Variant> variations;
  if (variant.is_library()) {
    return variations;
  }
  const auto vary = [&](auto member, std::initializer_list<std::int64_t> values, Bytes limit) {
    for (const std::int64_t value : values) {
      const std::optional<std::int64_t>& usual = variant.defaults.*member;
      if (usual && usual != value && variant.parameters.*member == usual && value < limit) {
        variations.emplace_back(variant).parameters.*member = value;
      }
    }
  };
  vary(&Parameters::segment, {4 * KiB, 16 * KiB, 64 * KiB, 256 * KiB}, size);
  vary(&Parameters::fanout, {1, 2, 4}, INT64_MAX);
  vary(&Parameters::radix, {4, 8}, INT64_MAX);
  vary(&Parameters::window, {2, 8}, variant.defaults.window == 0 ? 0 : INT64_MAX);
  return variations;
}

bool has_own_merit(const Variant& variant, const Platform& platform) {
  const bool has_two_levels = platform.nodes() > 1 && platform.nodes() < platform.ranks();
  return variant.kind != VariantKind::library && variant.kind != VariantKind::automatic &&
         (has_two_levels || !variant.needs.two_levels);
}

}  // namespace

std::vector<Candidate> shortlist(const std::vector<const Variant*>& variants,
                                 const Problem& problem, const Platform& platform) {
  const ScaledDownProblem model = scale_down(problem, platform);
  // Back up to the size of the real problem. Within one node the bound does not grow with it.
  const Time bound = lower_bound(problem, platform);
  const double scale =
      std::max(to_us(bound) / to_us(std::max(Time{1}, lower_bound(model.problem, model.platform))),
               static_cast<double>(problem.bytes) / std::max(Bytes{1}, model.problem.bytes));
  const auto price_of = [&](const Variant& variant) -> std::optional<Time> {
    const std::optional<Variant> twin = variant.is_library() ? stand_in_for(variant) : variant;
    const std::optional<Time> time = twin ? price(*twin, model) : std::nullopt;
    return time ? std::optional{from_us(to_us(*time) * scale)} : std::nullopt;
  };

  std::vector<Candidate> candidates;
  std::vector<std::string> unpriced;
  for (const Variant* variant : variants) {
    if (!has_own_merit(*variant, platform) || !variant->serves(problem, platform)) {
      continue;
    }
    const std::optional<Time> usual = price_of(*variant);
    if (!usual) {
      unpriced.push_back(variant->name());
      continue;
    }
    candidates.push_back({variant->name(), *usual});
    std::vector<Candidate> others;
    for (const Variant& other : variations_of(*variant, rule_size(problem))) {
      // The very same price means the very same plan.
      if (const auto time = price_of(other); time && time != usual) {
        others.push_back({other.name(), *time});
      }
    }
    std::ranges::stable_sort(others, {}, &Candidate::price);
    std::copy_n(others.begin(), std::min(max_variations, others.size()),
                std::back_inserter(candidates));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::price);
  const Time least = candidates.empty() ? bound : candidates[0].price;
  for (const std::string& name : unpriced) {
    candidates.insert(candidates.begin(), {name, least});
  }
  return candidates;
}

}  // namespace collbench
