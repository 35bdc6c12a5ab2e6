#include "benchmarks/tune_program/cell_comparison.hpp"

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
constexpr std::size_t min_candidates_screened = 2;
constexpr std::size_t leaders_compared = 4;
// One that is this far behind in the screening is no leader.
constexpr int leader_percent = 130;
constexpr int max_rounds = 12;
// A smaller gain may be real in this launch and gone in the next.
constexpr int min_gain_percent = 103;
// In a longer turn the planning does not show, and a second turn is dear.
constexpr Time long_turn = 100ms;

// One variant's turns in one stage. Each stage has new engines, so its first turn makes the plans.
struct TimedCandidate {
  CellCandidate candidate;
  std::unique_ptr<Engine> engine;
  std::vector<ProgramCallTimer::Turn> turns;
  bool is_out = false;

  bool has_warm_up() const { return turns.size() > 1 && turns[0].measured < long_turn; }
  bool needs_another_turn() const { return turns.size() == 1 && turns[0].measured < long_turn; }

  // Means, since a program also pays for the rare call that loses a packet.
  Time time_in_program(const ProgramCell& cell) const {
    const auto warm = std::span{turns}.subspan(has_warm_up() ? 1 : 0);
    ProgramCallTimer::Turn mean;
    for (const ProgramCallTimer::Turn& turn : warm) {
      mean.measured += turn.measured / std::ssize(warm);
      mean.in_program += turn.in_program / std::ssize(warm);
    }
    const Time planning =
        has_warm_up() ? std::max(turns[0].measured - mean.measured, Time{}) : Time{};
    return mean.in_program + from_us(cell.plans_per_sampled_plan * to_us(planning)) +
           candidate.start_cost;
  }
};

struct RankedCandidate {
  CellCandidate candidate;
  Time time;
};

class CellComparison {
 public:
  CellComparison(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler, Time budget)
      : cell_{cell}, ranks_{sampler.ranks()}, budget_{budget}, timer_{cell, tuning, sampler} {}

  ComparisonResult run(const std::vector<CellCandidate>& candidates) && {
    std::vector<RankedCandidate> ranked = screen(candidates);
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

  void take_turn(TimedCandidate& timed) {
    const Collective collective = cell_.scope.collective;
    try {
      timed.turns.push_back(timer_.take_turn(*timed.engine, timed.turns.size()));
      timed.is_out = timed.candidate.variant != library_variant_name &&
                     !ranks_.any(timed.engine->counts().lines[collective].handled > 0);
    } catch (const CaseFailure& why) {
      result_.faults.push_back(
          fmt::format("{} {}: {}", cell_.title, timed.candidate.variant, why.what()));
      timed.is_out = true;
    }
  }

  // The variants take turns, as few as will do and then more until the stage ends.
  std::vector<TimedCandidate> run_stage(const std::vector<CellCandidate>& candidates,
                                        int end_percent) {
    std::vector<TimedCandidate> stage;
    stage.reserve(candidates.size());
    for (const CellCandidate& candidate : candidates) {
      stage.push_back({candidate, timer_.engine_for(candidate.variant)});
    }
    Time left = time_until(end_percent);
    for (int round = 0; round <= max_rounds && !stage.empty(); ++round) {
      // Going first or last may matter.
      for (std::size_t i = 0; i < stage.size(); ++i) {
        take_turn(stage[(i + round) % stage.size()]);
      }
      const Time left_before = std::exchange(left, time_until(end_percent));
      turn_cost_ = (left_before - left) / std::ssize(stage);
      std::erase_if(stage, [](const TimedCandidate& timed) { return timed.is_out; });
      if (left < left_before - left &&
          std::ranges::none_of(stage, &TimedCandidate::needs_another_turn)) {
        break;
      }
    }
    return stage;
  }

  std::vector<RankedCandidate> screen(const std::vector<CellCandidate>& candidates) {
    std::vector<RankedCandidate> ranked;
    for (const CellCandidate& candidate : candidates) {
      if (ranked.size() >= min_candidates_screened &&
          time_until(screening_end_percent) < turn_cost_ / 2) {
        break;
      }
      for (const TimedCandidate& timed : run_stage({candidate}, 0)) {
        ranked.push_back({candidate, timed.time_in_program(cell_)});
      }
    }
    std::ranges::stable_sort(ranked, {}, &RankedCandidate::time);
    return ranked;
  }

  CellCandidate best_of(const std::vector<RankedCandidate>& ranked) {
    const Time left = time_until(comparison_end_percent);
    std::vector<CellCandidate> leaders;
    for (const auto& [candidate, time] : ranked) {
      if (leaders.size() < leaders_compared && time <= ranked[0].time / 100 * leader_percent &&
          2 * (std::ssize(leaders) + 1) * turn_cost_ < left) {
        leaders.push_back(candidate);
      }
    }
    if (leaders.size() < 2) {
      return ranked[0].candidate;
    }
    const std::vector<TimedCandidate> stage = run_stage(leaders, comparison_end_percent);
    const auto best = std::ranges::min_element(
        stage, {}, [&](const TimedCandidate& timed) { return timed.time_in_program(cell_); });
    return best == stage.end() ? ranked[0].candidate : best->candidate;
  }

  void check_afresh(const CellCandidate& best) {
    const std::vector<TimedCandidate> pair = run_stage({best, {library_variant_name}}, 100);
    if (pair.size() < 2) {
      return;
    }
    result_.best = best.variant;
    result_.with_best = pair[0].time_in_program(cell_);
    result_.with_native = pair[1].time_in_program(cell_);
    std::size_t rounds_won = 0;
    for (std::size_t round = 0; round < pair[0].turns.size(); ++round) {
      rounds_won += pair[0].turns[round].in_program < pair[1].turns[round].in_program ? 1 : 0;
    }
    const double saved_share = 1 - to_us(result_.with_best) / to_us(result_.with_native);
    result_.beats_native = result_.with_best * min_gain_percent <= result_.with_native * 100 &&
                           2 * rounds_won >= pair[0].turns.size() &&
                           saved_share * to_us(cell_.time) >= to_us(cell_.min_saving);
  }

  const ProgramCell& cell_;
  const Communicator& ranks_;
  Time budget_;
  Time begun_ = now();
  ProgramCallTimer timer_;
  // Of the latest turns, with the waiting and checking around them.
  Time turn_cost_{};
  ComparisonResult result_;
};

}  // namespace

ComparisonResult compare_candidates(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler,
                                    const std::vector<CellCandidate>& candidates, Time budget) {
  return CellComparison{cell, tuning, sampler, budget}.run(candidates);
}

Time shortest_comparison(const ProgramCell& cell) {
  return std::int64_t{min_candidates_screened + 2} * cell.time_of_sequences;
}

}  // namespace collbench
