#include "benchmarks/tune/winner_choice.hpp"

#include <algorithm>

namespace collbench {
namespace {

constexpr std::size_t max_leaders = 3;
// Over the leader's time in the screening.
constexpr double close_enough = 1.2;
// Native is left unconfirmed only if even its better calls took this much longer, and so long that
// neither scheduling explains it nor more calls come cheap.
constexpr double far_slower_ratio = 2;
constexpr double far_slower_us = 50'000;
// A smaller gain may be real in this launch and gone in the next.
constexpr double min_gain = 1.03;
constexpr double min_gain_back_to_back = 0.95;
constexpr double near_bound = 1.05;
constexpr double tie_ratio = 1.02;

std::vector<std::string> fastest_first(const Timings& timings) {
  std::vector<std::string> names;
  for (const auto& [name, time] : timings) {
    if (name != library_variant_name) {
      names.push_back(name);
    }
  }
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return timings.at(name); });
  return names;
}

bool beats_native(const Measurement& one, const Timings& screening, const Results& confirmation) {
  if (!confirmation.contains(library_variant_name)) {
    return !screening.contains(library_variant_name) ||
           one.median_us() * close_enough < screening.at(library_variant_name);
  }
  const Speedup speedup = speedup_of(one, confirmation.at(library_variant_name));
  return speedup.ratio >= min_gain && !speedup.is_tie();
}

// One that is missing beside native has failed or given a wrong result.
bool falls_short_of(double gain, const Results& results, const std::string& name) {
  return results.contains(library_variant_name) &&
         (!results.contains(name) ||
          speedup_of(results.at(name), results.at(library_variant_name)).ratio < gain);
}

// `ranked` is fastest first.
std::string pick(const std::vector<std::string>& ranked, const Timings& timings,
                 const std::string& previous_winner, const VariantNames& forced) {
  if (ranked.empty()) {
    return library_variant_name;
  }
  return std::ranges::min(ranked, {}, [&](const std::string& name) {
    return std::tuple{timings.at(name) > tie_ratio * timings.at(ranked[0]), forced.contains(name),
                      name != previous_winner};
  });
}

}  // namespace

Timings timings_of(const Results& results) {
  Timings timings;
  for (const auto& [name, measurement] : results) {
    std::vector<double> times = measurement.all_us();
    std::ranges::sort(times);
    timings[name] = times[(times.size() - 1) / 2];
  }
  return timings;
}

bool is_at_bound(double time_us, Time bound) {
  // Well under the bound, a burst has carried the message and the bound says nothing.
  return time_us <= near_bound * to_us(bound) && near_bound * time_us >= to_us(bound);
}

std::vector<std::string> leaders_of(const Timings& screening, const std::string& previous_winner,
                                    const VariantNames& forced, bool with_best_forced, Time bound) {
  const auto is_forced = [&](const std::string& name) { return forced.contains(name); };
  const double native_us =
      screening.contains(library_variant_name) ? screening.at(library_variant_name) : 1e300;
  std::vector<std::string> leaders;
  for (const std::string& name : fastest_first(screening)) {
    if (screening.at(name) > close_enough * native_us) {
      break;
    }
    const bool is_close =
        leaders.empty() || screening.at(name) <= close_enough * screening.at(leaders[0]);
    const bool leads_its_kind = std::ranges::count(leaders, is_forced(name), is_forced) == 0;
    const bool has_room = leaders.empty() || (leaders.size() < max_leaders &&
                                              !is_at_bound(screening.at(leaders[0]), bound));
    if ((is_close && (has_room || name == previous_winner)) ||
        (leads_its_kind && (with_best_forced || !is_forced(name)))) {
      leaders.push_back(name);
    }
  }
  if (!leaders.empty() &&
      native_us < std::max(far_slower_us, far_slower_ratio * screening.at(leaders.back()))) {
    leaders.emplace_back(library_variant_name);
  }
  return leaders;
}

TunedCell choose_winner(Bytes size, const Timings& screening, const Results& confirmation,
                        const std::string& previous_winner, const VariantNames& forced) {
  const auto is_forced = [&](const std::string& name) { return forced.contains(name); };
  TunedCell tuned{.size = size, .timings = screening};
  Timings better;
  for (const auto& [name, measurement] : confirmation) {
    tuned.timings[name] = measurement.median_us();
    if (name != library_variant_name && beats_native(measurement, screening, confirmation)) {
      better[name] = measurement.median_us();
      tuned.beat_native.insert(name);
    }
  }
  std::vector<std::string> ranked = fastest_first(better);
  tuned.winner = pick(ranked, better, previous_winner, forced);
  std::erase_if(ranked, is_forced);
  tuned.portable =
      is_forced(tuned.winner) ? pick(ranked, better, previous_winner, forced) : tuned.winner;
  return tuned;
}

std::vector<std::string> drop_losers(TunedCell& tuned, FreshResults& fresh) {
  std::vector<std::string> dropped;
  Results& alone = fresh.alone;
  const auto loses = [&](const std::string& name, const std::string& measured_as) {
    if (name == library_variant_name) {
      return false;
    }
    if (falls_short_of(min_gain, alone, measured_as)) {
      dropped.push_back(name);
    } else if (falls_short_of(min_gain_back_to_back, fresh.back_to_back, measured_as)) {
      dropped.push_back(name + " (back to back)");
    } else {
      return false;
    }
    tuned.beat_native.erase(name);
    return true;
  };
  const bool are_two = tuned.portable != tuned.winner;
  if (are_two && loses(tuned.portable, tuned.portable)) {
    tuned.portable = library_variant_name;
  }
  if (loses(tuned.winner, automatic_variant_name)) {
    tuned.winner = tuned.portable = are_two ? tuned.portable : library_variant_name;
    alone.erase(automatic_variant_name);
    if (tuned.winner != library_variant_name && alone.contains(tuned.winner)) {
      alone[automatic_variant_name] = alone.at(tuned.winner);
    }
  }
  return dropped;
}

}  // namespace collbench
