#include "benchmarks/tune/cell_tuner.hpp"

#include <algorithm>

#include "benchmarks/tune/judging.hpp"
#include "benchmarks/tune/ompi_rules.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Calls this short are all measured, whatever the model says of them.
constexpr Time cheap_call = 10ms;
// Of dearer ones: how many, and how far above the cheapest price.
constexpr std::size_t min_entrants = 3;
constexpr std::size_t max_entrants = 10;
constexpr int dearest_percent = 150;
// Until it has been measured, native is taken to be this many times the cheapest price.
constexpr int native_guess = 4;

constexpr int min_heat_calls = 2;
constexpr int max_heat_calls = 120;
constexpr Time heat_length = 500ms;
// A warm-up and the six rounds of an interval.
constexpr int round_calls = 7;
constexpr Time rounds_cap = 100ms;
// A check of calls longer than this makes do with three, and without an interval.
constexpr Time long_call = 200ms;
constexpr int short_check_calls = 3;

Time cost_of_all(const TuningSession& session, int calls, const std::vector<std::string>& names,
                 const Timings& timings) {
  Time cost{};
  for (const std::string& name : names) {
    cost += session.cost_of(calls, from_us(timings.contains(name) ? timings.at(name) : 0));
  }
  return cost;
}

// By the model, but no less than the previous size showed.
Time expected_time(const Assignment& assignment, const std::string& name, Time price) {
  const Finding* const previous = assignment.previous;
  if (previous == nullptr || !previous->timings.contains(name)) {
    return name == "native" ? native_guess * price : price;
  }
  const Time before = from_us(previous->timings.at(name));
  const auto growth = divide_up(assignment.problem.bytes, std::max(previous->size, Bytes{1}));
  return std::max(price, before > cheap_call ? before * growth : before);
}

bool may_be_exported(const Assignment& assignment, const std::string& name) {
  return assignment.for_ompi_rules && is_forced(name) &&
         (assignment.allows_hazards || hazard_of(assignment.problem.collective, name).empty());
}

// The leaders, and the best that Open MPI's rules may name even if it is not among them.
std::vector<std::string> draw_final(const Assignment& assignment, Timings heat,
                                    const std::string& incumbent) {
  std::vector<std::string> finalists = finalists_of(heat, incumbent, false, assignment.bound);
  std::erase_if(heat, [&](const auto& timing) {
    return timing.first != "native" && !may_be_exported(assignment, timing.first);
  });
  for (const std::string& name : finalists_of(heat, "", true, assignment.bound)) {
    if (std::ranges::find(finalists, name) == finalists.end()) {
      finalists.push_back(name);
    }
  }
  return finalists;
}

struct Heat {
  std::vector<std::string> names;
  // Of one call of each.
  Time cost{};
};

Heat draw_heat(const TuningSession& session, const Assignment& assignment, Time min_price) {
  Heat heat;
  const auto enter = [&](const std::string& name, Time price) {
    if (std::ranges::find(heat.names, name) == heat.names.end()) {
      heat.names.push_back(name);
      heat.cost += session.cost_of(1, expected_time(assignment, name, price));
    }
  };
  enter("native", min_price);
  if (assignment.previous != nullptr) {
    enter(assignment.previous->winner, min_price);
    enter(assignment.previous->portable, min_price);
  }
  // Ours and the forced ones each get their places, since applications can use only the one kind
  // and Open MPI's rules only the other.
  std::map<std::pair<bool, bool>, std::size_t> seen;
  const bool wants_all_forced = has_one_ompi_rule(assignment.problem.collective);
  const bool is_open = assignment.previous == nullptr || !assignment.previous->at_bound;
  for (const auto& [name, price] : assignment.candidates) {
    const bool forced = is_forced(name);
    const bool exportable = may_be_exported(assignment, name);
    const std::size_t place = seen[{forced, exportable}]++;
    const bool is_wanted =
        forced ? exportable && (place < min_entrants || wants_all_forced) : place < min_entrants;
    const bool is_promising = is_open && place < (forced ? min_entrants : max_entrants) &&
                              price * 100 <= min_price * dearest_percent;
    const bool fits = min_heat_calls * heat.cost < assignment.fair_share / 2;
    if (is_wanted || (fits && (is_promising || price < cheap_call))) {
      enter(name, price);
    }
  }
  return heat;
}

std::vector<std::string> checked_variants(const Finding& finding) {
  if (finding.winner == "native") {
    return {};
  }
  std::vector<std::string> names{finding.winner, "native"};
  if (finding.portable != finding.winner && finding.portable != "native") {
    names.push_back(finding.portable);
  }
  return names;
}

std::optional<int> check_calls(const Finding& finding) {
  const Timings& timings = finding.timings;
  const bool is_long = timings.contains("native") && from_us(timings.at("native")) > long_call;
  return is_long ? std::optional{short_check_calls} : std::nullopt;
}

}  // namespace

std::optional<Finding> tune_cell(TuningSession& session, const Assignment& assignment) {
  const Problem& problem = assignment.problem;
  const Time min_price = assignment.candidates.empty() ? 0s : assignment.candidates[0].price;
  const Heat heat = draw_heat(session, assignment, min_price);
  // The smallest final and check: one variant against native.
  const Time sequel = session.cost_of(round_calls + short_check_calls,
                                      expected_time(assignment, "native", min_price)) +
                      session.cost_of(round_calls + short_check_calls, min_price);
  if (min_heat_calls * heat.cost + sequel > assignment.limit) {
    return std::nullopt;
  }
  const Time left_before = session.time_left();
  const auto calls = std::clamp<std::int64_t>(
      std::min(heat_length, assignment.fair_share / 2) / heat.cost, min_heat_calls, max_heat_calls);
  const Timings timings = timings_of(session.measure(problem, heat.names, static_cast<int>(calls)));

  const std::string incumbent = assignment.previous != nullptr ? assignment.previous->winner : "";
  const std::vector<std::string> finalists = draw_final(assignment, timings, incumbent);
  const Time spent = left_before - session.time_left();
  if (finalists.empty()) {
    return judge(problem.bytes, timings, {}, incumbent);
  }
  if (spent + cost_of_all(session, round_calls, finalists, timings) > assignment.limit) {
    return std::nullopt;
  }
  const Time cap = std::clamp<Time>(assignment.fair_share / 16, 1us, rounds_cap);
  return judge(problem.bytes, timings, session.measure(problem, finalists, std::nullopt, cap),
               incumbent);
}

std::optional<Finding> hold_duel(TuningSession& session, const Problem& between,
                                 const Finding& lower, const Finding& upper, Time limit) {
  const std::vector<std::string> names{lower.winner, upper.winner};
  const Time cost = cost_of_all(session, 1, names, upper.timings);
  const auto calls =
      std::clamp<std::int64_t>(2 * rounds_cap / cost, short_check_calls, max_heat_calls);
  if (calls * cost > limit) {
    return std::nullopt;
  }
  return Finding{between.bytes,
                 timings_of(session.measure(between, names, static_cast<int>(calls)))};
}

Time cost_of_check(const TuningSession& session, const Finding& finding) {
  return cost_of_all(session, check_calls(finding).value_or(round_calls), checked_variants(finding),
                     finding.timings);
}

Results check_cell(TuningSession& session, const Problem& problem, const Finding& finding) {
  std::vector<std::string> names = checked_variants(finding);
  const Time left = session.time_left();
  if (names.empty() || cost_of_check(session, finding) > left) {
    return {};
  }
  names[0] = "auto";
  return session.measure(problem, names, check_calls(finding), std::min(rounds_cap, left / 64));
}

}  // namespace collbench
