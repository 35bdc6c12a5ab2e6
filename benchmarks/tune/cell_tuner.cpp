#include "benchmarks/tune/cell_tuner.hpp"

#include <algorithm>

#include "benchmarks/tune/library_rules.hpp"
#include "benchmarks/tune/winner_choice.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/shm/variants.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Calls this short are all measured, whatever the model says of them.
constexpr Time cheap_call = 10ms;
// Of longer ones: how many, and how far above the cheapest price.
constexpr std::size_t min_screened = 3;
constexpr std::size_t max_screened = 10;
constexpr int dearest_percent = 150;
// Until it has been measured, native is taken to be this many times the cheapest price.
constexpr int native_guess = 4;

constexpr int min_screening_calls = 2;
constexpr int max_screening_calls = 120;
constexpr Time screening_length = 500ms;
// A warm-up and the six rounds of an interval.
constexpr int round_calls = 7;
constexpr Time rounds_cap = 100ms;
// A check of calls longer than this makes do with three, and without an interval.
constexpr Time long_call = 200ms;
constexpr int short_check_calls = 3;
// Longer calls hide what starting one costs.
constexpr Time longest_call_back_to_back = 100us;
// Queues of early messages need thousands of calls to build up.
constexpr Time batch_length = 5ms;
constexpr int min_calls_in_batch = batch_length / longest_call_back_to_back;
constexpr int max_calls_in_batch = 10'000;
constexpr int batches = 12;

Time cost_of_all(const TuningSession& session, int calls, const std::vector<std::string>& names,
                 const Timings& timings) {
  Time cost{};
  for (const std::string& name : names) {
    cost += session.cost_of(calls, from_us(timings.contains(name) ? timings.at(name) : 0));
  }
  return cost;
}

// By the model, but no less than the previous size showed.
Time expected_time(const CellRequest& request, const std::string& name, Time price) {
  const TunedCell* const previous = request.previous;
  if (previous == nullptr || !previous->timings.contains(name)) {
    return name == library_variant_name ? native_guess * price : price;
  }
  const Time before = from_us(previous->timings.at(name));
  const auto growth = divide_up(request.problem.bytes, std::max(previous->size, Bytes{1}));
  return std::max(price, before > cheap_call ? before * growth : before);
}

// The leaders, and the best that Open MPI's rules may name even if it is not among them.
std::vector<std::string> variants_to_confirm(const CellRequest& request, Timings screening,
                                             const std::string& previous_winner) {
  std::vector<std::string> leaders =
      leaders_of(screening, previous_winner, request.forced, false, request.bound);
  const auto add = [&](const std::string& name) {
    if (std::ranges::find(leaders, name) == leaders.end()) {
      leaders.push_back(name);
    }
  };
  // A screening's few calls meet the shared ring's slots cold, and so misjudge it.
  for (const Variant& shared : shared_variants(request.problem.collective)) {
    if (!shared.needs.two_levels && screening.contains(shared.name())) {
      add(shared.name());
      add(library_variant_name);
    }
  }
  std::erase_if(screening, [&](const auto& timing) {
    return timing.first != library_variant_name && !request.exportable.contains(timing.first);
  });
  for (const std::string& name : leaders_of(screening, "", request.forced, true, request.bound)) {
    add(name);
  }
  return leaders;
}

struct Screening {
  std::vector<std::string> names;
  // Of one call of each.
  Time cost{};
};

Screening variants_to_screen(const TuningSession& session, const CellRequest& request,
                             Time min_price) {
  Screening screening;
  const auto enter = [&](const std::string& name, Time price) {
    if (std::ranges::find(screening.names, name) == screening.names.end()) {
      screening.names.push_back(name);
      screening.cost += session.cost_of(1, expected_time(request, name, price));
    }
  };
  enter(library_variant_name, min_price);
  if (request.previous != nullptr) {
    enter(request.previous->winner, min_price);
    enter(request.previous->portable, min_price);
  }
  // Ours and the forced ones each get their places, since applications can use only the one kind
  // and Open MPI's rules only the other.
  std::map<std::pair<bool, bool>, std::size_t> seen;
  const bool wants_all_forced = has_one_library_rule(request.problem.collective);
  const bool is_open = request.previous == nullptr || !request.previous->at_bound;
  for (const auto& [name, price] : request.candidates) {
    const bool forced = request.forced.contains(name);
    const bool exportable = request.exportable.contains(name);
    const std::size_t place = seen[{forced, exportable}]++;
    const bool is_wanted =
        forced ? exportable && (place < min_screened || wants_all_forced) : place < min_screened;
    const bool is_promising = is_open && place < (forced ? min_screened : max_screened) &&
                              price * 100 <= min_price * dearest_percent;
    const bool fits = min_screening_calls * screening.cost < request.fair_share / 2;
    if (is_wanted || (fits && (is_promising || price < cheap_call))) {
      enter(name, price);
    }
  }
  return screening;
}

std::vector<std::string> checked_variants(const TunedCell& tuned) {
  if (tuned.winner == library_variant_name) {
    return {};
  }
  std::vector<std::string> names{tuned.winner, library_variant_name};
  if (tuned.portable != tuned.winner && tuned.portable != library_variant_name) {
    names.push_back(tuned.portable);
  }
  return names;
}

std::optional<int> check_calls(const TunedCell& tuned) {
  const Timings& timings = tuned.timings;
  const bool is_long = timings.contains(library_variant_name) &&
                       from_us(timings.at(library_variant_name)) > long_call;
  return is_long ? std::optional{short_check_calls} : std::nullopt;
}

Time cost_of_single_calls(const TuningSession& session, const TunedCell& tuned) {
  return cost_of_all(session, check_calls(tuned).value_or(round_calls), checked_variants(tuned),
                     tuned.timings);
}

// Ranks run ahead of each other in calls with a root. Back to back, short ones then cost only the
// work for each call, which a single call hides behind the latency. A simulation has no such work.
bool needs_batches(Collective collective, const TunedCell& tuned) {
  const auto native = tuned.timings.find(library_variant_name);
  return has_root(collective) && !time_is_simulated() && native != tuned.timings.end() &&
         from_us(native->second) <= longest_call_back_to_back;
}

// Doubled for the trial, the warm-up and variants that are slower than native.
Time cost_of_batches(const TuningSession& session, const TunedCell& tuned) {
  return 2 * std::ssize(checked_variants(tuned)) * session.cost_of(batches, batch_length);
}

Results measure_batches(TuningSession& session, const Problem& problem,
                        const std::vector<std::string>& names) {
  const Timings trial = timings_of(
      session.measure(problem, {library_variant_name}, short_check_calls, {}, min_calls_in_batch));
  if (trial.empty()) {
    return {};
  }
  const Time each = std::max(from_us(trial.begin()->second) / min_calls_in_batch, Time{1});
  const auto calls =
      std::clamp<std::int64_t>(batch_length / each, min_calls_in_batch, max_calls_in_batch);
  return session.measure(problem, names, batches, {}, static_cast<int>(calls));
}

}  // namespace

std::optional<TunedCell> tune_cell(TuningSession& session, const CellRequest& request) {
  const Problem& problem = request.problem;
  const Time min_price = request.candidates.empty() ? 0s : request.candidates[0].price;
  const Screening screening = variants_to_screen(session, request, min_price);
  // The smallest confirmation and check: one variant against native.
  const Time later_stages =
      session.cost_of(round_calls + short_check_calls,
                      expected_time(request, library_variant_name, min_price)) +
      session.cost_of(round_calls + short_check_calls, min_price);
  if (min_screening_calls * screening.cost + later_stages > request.limit) {
    return std::nullopt;
  }
  const Time left_before = session.time_left();
  const auto calls =
      std::clamp<std::int64_t>(std::min(screening_length, request.fair_share / 2) / screening.cost,
                               min_screening_calls, max_screening_calls);
  const Timings timings =
      timings_of(session.measure(problem, screening.names, static_cast<int>(calls)));

  const std::string previous_winner = request.previous != nullptr ? request.previous->winner : "";
  const std::vector<std::string> leaders = variants_to_confirm(request, timings, previous_winner);
  const Time spent = left_before - session.time_left();
  if (leaders.empty()) {
    return choose_winner(problem.bytes, timings, {}, previous_winner, request.forced);
  }
  if (spent + cost_of_all(session, round_calls, leaders, timings) > request.limit) {
    return std::nullopt;
  }
  const Time cap = std::clamp<Time>(request.fair_share / 16, 1us, rounds_cap);
  return choose_winner(problem.bytes, timings, session.measure(problem, leaders, std::nullopt, cap),
                       previous_winner, request.forced);
}

std::optional<TunedCell> compare_winners(TuningSession& session, const Problem& between,
                                         const TunedCell& lower, const TunedCell& upper,
                                         Time limit) {
  const std::vector<std::string> names{lower.winner, upper.winner};
  const Time cost = cost_of_all(session, 1, names, upper.timings);
  const auto calls =
      std::clamp<std::int64_t>(2 * rounds_cap / cost, short_check_calls, max_screening_calls);
  if (calls * cost > limit) {
    return std::nullopt;
  }
  return TunedCell{between.bytes,
                   timings_of(session.measure(between, names, static_cast<int>(calls)))};
}

Time cost_of_check(const TuningSession& session, Collective collective, const TunedCell& tuned) {
  return cost_of_single_calls(session, tuned) +
         (needs_batches(collective, tuned) ? cost_of_batches(session, tuned) : Time{});
}

FreshResults check_cell(TuningSession& session, const Problem& problem, const TunedCell& tuned) {
  std::vector<std::string> names = checked_variants(tuned);
  const Time left = session.time_left();
  if (names.empty() || cost_of_single_calls(session, tuned) > left) {
    return {};
  }
  names[0] = automatic_variant_name;
  FreshResults fresh{
      session.measure(problem, names, check_calls(tuned), std::min(rounds_cap, left / 64))};
  if (needs_batches(problem.collective, tuned) &&
      cost_of_batches(session, tuned) <= session.time_left()) {
    fresh.back_to_back = measure_batches(session, problem, names);
  }
  return fresh;
}

}  // namespace collbench
