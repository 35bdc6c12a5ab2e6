#include "benchmarks/tune/rules.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace collbench {
namespace {

constexpr Bytes all_latency = 64;
constexpr Bytes all_rate = MiB;

// Keeps the four leading bits, so that the file says 176K and not 181337.
Bytes rounded_size(double size, Bytes low, Bytes high) {
  const auto exact = static_cast<Bytes>(size);
  const auto step = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(exact / 8 + 1)));
  return std::clamp(exact / step * step, low + 1, high);
}

}  // namespace

Bytes midway(Bytes low, Bytes high) {
  const auto middle = static_cast<Bytes>(std::sqrt(static_cast<double>(low) * high));
  return rounded_size(static_cast<double>(divide_up(middle, 8) * 8), low, high);
}

Bytes crossing(const TunedCell& lower, const TunedCell& upper,
               const std::optional<TunedCell>& between) {
  // How much faster the upper winner is there, if both were measured.
  const auto lead_at = [&](const TunedCell& at) -> std::optional<double> {
    if (!at.timings.contains(lower.winner) || !at.timings.contains(upper.winner)) {
      return std::nullopt;
    }
    return at.timings.at(lower.winner) - at.timings.at(upper.winner);
  };
  const TunedCell* left = &lower;
  const TunedCell* right = &upper;
  if (const std::optional<double> lead = between ? lead_at(*between) : std::nullopt) {
    (*lead > 0 ? right : left) = &*between;
  }
  const std::optional<double> left_lead = lead_at(*left);
  const std::optional<double> right_lead = lead_at(*right);
  if (!left_lead || !right_lead || *left_lead > 0 || *right_lead <= 0) {
    return midway(left->size, right->size);
  }
  const double share = *left_lead / (*left_lead - *right_lead);
  return rounded_size(left->size + share * static_cast<double>(right->size - left->size),
                      left->size, right->size);
}

Bytes reach_down(Bytes smallest) {
  return smallest <= all_latency ? 0 : smallest / 2;
}

std::optional<Bytes> reach_up(Bytes largest) {
  return largest >= all_rate ? std::nullopt : std::optional{std::max(2 * largest, Bytes{1})};
}

std::vector<Rule> rules_of(const Series& series) {
  std::vector<Rule> rules;
  for (const TunedCell& tuned : series.cells) {
    Rule rule = series.scope;
    rule.from = rules.empty() ? reach_down(tuned.size) : tuned.from;
    rule.variant = tuned.winner;
    rule.otherwise = tuned.portable == tuned.winner ? "" : tuned.portable;
    if (rules.empty()) {
      rules.push_back(rule);
    } else if (rules.back().variant != rule.variant || rules.back().otherwise != rule.otherwise) {
      rules.back().below = rule.from;
      rules.push_back(rule);
    }
    rules.back().below = reach_up(tuned.size);
  }
  return rules;
}

}  // namespace collbench
