#include "benchmarks/tune_program/cell_race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// When each stage ends, in percent of the budget. The fresh measurement has the rest.
constexpr int screening_end_percent = 45;
constexpr int comparison_end_percent = 70;
constexpr std::size_t min_entries_screened = 2;
constexpr std::size_t leaders_compared = 4;
// One that is this far behind in the screening is no leader.
constexpr int leader_percent = 130;
constexpr int max_rounds = 12;
// A smaller gain may be real in this launch and gone in the next.
constexpr int min_gain_percent = 103;
// In a longer turn the planning does not show, and a second turn is dear.
constexpr Time long_turn = 100ms;

// One variant's turns in one stage. Each stage has new engines, so its first turn makes the plans.
struct Runner {
  RaceEntry entry;
  std::unique_ptr<Engine> engine;
  std::vector<Rehearsal::Turn> turns;
  bool is_out = false;

  bool has_warm_up() const { return turns.size() > 1 && turns[0].measured < long_turn; }
  bool needs_another_turn() const { return turns.size() == 1 && turns[0].measured < long_turn; }

  // Means, since a program also pays for the rare call that loses a packet.
  Time time_in_program(const ProgramCell& cell) const {
    const auto warm = std::span{turns}.subspan(has_warm_up() ? 1 : 0);
    Rehearsal::Turn mean;
    for (const Rehearsal::Turn& turn : warm) {
      mean.measured += turn.measured / std::ssize(warm);
      mean.in_program += turn.in_program / std::ssize(warm);
    }
    const Time planning =
        has_warm_up() ? std::max(turns[0].measured - mean.measured, Time{}) : Time{};
    return mean.in_program + from_us(cell.plans_per_sampled_plan * to_us(planning)) +
           entry.start_cost;
  }
};

struct RankedEntry {
  RaceEntry entry;
  Time time;
};

class CellRace {
 public:
  CellRace(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler, Time budget)
      : cell_{cell}, ranks_{sampler.ranks()}, budget_{budget}, rehearsal_{cell, tuning, sampler} {}

  RaceResult hold(const std::vector<RaceEntry>& entries) && {
    std::vector<RankedEntry> ranked = screen(entries);
    result_.measured = static_cast<int>(ranked.size());
    if (!ranked.empty()) {
      check_afresh(best_of(ranked));
    }
    return std::move(result_);
  }

 private:
  Time time_until(int percent) const {
    return budget_ / 100 * percent - ranks_.broadcast(now() - begun_);
  }

  void take_turn(Runner& runner) {
    const Collective collective = cell_.scope.collective;
    try {
      runner.turns.push_back(rehearsal_.take_turn(*runner.engine));
      runner.is_out = runner.entry.variant != library_variant_name &&
                      !ranks_.any(runner.engine->counts().lines[collective].handled > 0);
    } catch (const CaseFailure& why) {
      result_.faults.push_back(
          fmt::format("{} {}: {}", cell_.title, runner.entry.variant, why.what()));
      runner.is_out = true;
    }
  }

  // The variants take turns, as few as will do and then more until the stage ends.
  std::vector<Runner> run_stage(const std::vector<RaceEntry>& entries, int end_percent) {
    std::vector<Runner> runners;
    runners.reserve(entries.size());
    for (const RaceEntry& entry : entries) {
      runners.push_back({entry, rehearsal_.engine_for(entry.variant)});
    }
    Time left = time_until(end_percent);
    for (int round = 0; round <= max_rounds && !runners.empty(); ++round) {
      // Going first or last may matter.
      for (std::size_t i = 0; i < runners.size(); ++i) {
        take_turn(runners[(i + round) % runners.size()]);
      }
      const Time left_before = std::exchange(left, time_until(end_percent));
      turn_cost_ = (left_before - left) / std::ssize(runners);
      std::erase_if(runners, [](const Runner& runner) { return runner.is_out; });
      if (left < left_before - left && std::ranges::none_of(runners, &Runner::needs_another_turn)) {
        break;
      }
    }
    return runners;
  }

  std::vector<RankedEntry> screen(const std::vector<RaceEntry>& entries) {
    std::vector<RankedEntry> ranked;
    for (const RaceEntry& entry : entries) {
      if (ranked.size() >= min_entries_screened &&
          time_until(screening_end_percent) < turn_cost_ / 2) {
        break;
      }
      for (const Runner& runner : run_stage({entry}, 0)) {
        ranked.push_back({entry, runner.time_in_program(cell_)});
      }
    }
    std::ranges::stable_sort(ranked, {}, &RankedEntry::time);
    return ranked;
  }

  RaceEntry best_of(const std::vector<RankedEntry>& ranked) {
    const Time left = time_until(comparison_end_percent);
    std::vector<RaceEntry> leaders;
    for (const auto& [entry, time] : ranked) {
      if (leaders.size() < leaders_compared && time <= ranked[0].time / 100 * leader_percent &&
          2 * (std::ssize(leaders) + 1) * turn_cost_ < left) {
        leaders.push_back(entry);
      }
    }
    if (leaders.size() < 2) {
      return ranked[0].entry;
    }
    const std::vector<Runner> runners = run_stage(leaders, comparison_end_percent);
    const auto best = std::ranges::min_element(
        runners, {}, [&](const Runner& runner) { return runner.time_in_program(cell_); });
    return best == runners.end() ? ranked[0].entry : best->entry;
  }

  // Long calls get a turn or two, which miss the library's bad calls. The profile has seen many.
  Time time_with_native(const Runner& native) const {
    const Time rehearsed = native.time_in_program(cell_);
    if (native.turns[0].measured < long_turn) {
      return rehearsed;
    }
    const double profiled_turns = to_us(cell_.time) / to_us(cell_.time_of_sequences);
    const double share =
        profiled_turns / (profiled_turns + static_cast<double>(native.turns.size()));
    // The profile's time is a mean over the ranks, so it can only understate a turn's.
    return rehearsed + from_us(share * to_us(std::max(cell_.time - rehearsed, Time{})));
  }

  void check_afresh(const RaceEntry& best) {
    const std::vector<Runner> pair = run_stage({best, {library_variant_name}}, 100);
    if (pair.size() < 2) {
      return;
    }
    result_.best = best.variant;
    result_.with_best = pair[0].time_in_program(cell_);
    result_.with_native = time_with_native(pair[1]);
    // What the profile adds to the library's mean holds in each round.
    const Time unseen = result_.with_native - pair[1].time_in_program(cell_);
    std::size_t rounds_won = 0;
    for (std::size_t round = 0; round < pair[0].turns.size(); ++round) {
      rounds_won +=
          pair[0].turns[round].in_program < pair[1].turns[round].in_program + unseen ? 1 : 0;
    }
    const double saved_share = 1 - to_us(result_.with_best) / to_us(result_.with_native);
    result_.beats_native = result_.with_best * min_gain_percent <= result_.with_native * 100 &&
                           2 * rounds_won >= pair[0].turns.size() &&
                           saved_share * to_us(cell_.time) >= to_us(cell_.least_saving);
  }

  const ProgramCell& cell_;
  const Communicator& ranks_;
  Time budget_;
  Time begun_ = now();
  Rehearsal rehearsal_;
  // Of the latest turns, with the waiting and checking around them.
  Time turn_cost_{};
  RaceResult result_;
};

}  // namespace

RaceResult race(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler,
                const std::vector<RaceEntry>& entries, Time budget) {
  return CellRace{cell, tuning, sampler, budget}.hold(entries);
}

Time shortest_race(const ProgramCell& cell) {
  return std::int64_t{min_entries_screened + 2} * cell.time_of_sequences;
}

}  // namespace collbench
