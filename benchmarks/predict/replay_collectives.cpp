#include "benchmarks/predict/replay_collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "benchmarks/predict/cell_prediction.hpp"
#include "benchmarks/predict/library_choices.hpp"
#include "benchmarks/predict/predictions.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/selection/choice.hpp"
#include "collectives/selection/library_guess.hpp"
#include "collectives/selection/traffic_shape.hpp"

namespace collbench {
namespace {

// Between the root and each member.
std::shared_ptr<const Traffic> traffic_of_blocks(const trace::CollectiveCall& call,
                                                 bool is_to_root) {
  const auto ranks = static_cast<int>(call.blocks.size());
  std::vector<Transfer> transfers;
  for (Rank owner = 0; owner < ranks; ++owner) {
    transfers.push_back(is_to_root ? Transfer{owner, call.root, call.blocks[owner]}
                                   : Transfer{call.root, owner, call.blocks[owner]});
  }
  return std::make_shared<Traffic>(ranks, std::move(transfers));
}

Problem problem_of(const trace::CollectiveCall& call, int ranks) {
  if (call.operation.makes_communicator) {
    return {.collective = call.operation.collective, .ranks = ranks, .bytes = 4, .element_size = 4};
  }
  Problem problem{.collective = call.operation.collective,
                  .ranks = ranks,
                  .root = call.root,
                  .bytes = call.bytes,
                  .element_size = call.element_size,
                  .commutative = call.commutative,
                  .traffic = call.traffic};
  if (has_shares(problem.collective)) {
    problem.shares = std::make_shared<Shares>(call.blocks);
  } else if (!call.blocks.empty()) {
    problem.traffic = traffic_of_blocks(call, problem.spec().receivers == Receivers::root);
  }
  return problem;
}

}  // namespace

ReplayedCollectives::ReplayedCollectives(const trace::Trace& trace, const Platform& platform,
                                         std::vector<Variant> chosen, const Tuning* tuning)
    : trace_{trace},
      platform_{platform},
      chosen_{std::move(chosen)},
      tuning_{tuning},
      by_call_(trace.collectives.size()) {}

ReplayedCollectives::Priced ReplayedCollectives::build(const Variant& variant,
                                                       const Problem& problem,
                                                       const Platform& members) {
  auto schedules = schedules_within(max_predicted_steps - planned_steps_,
                                    plan_for_prediction(variant, problem, members), problem);
  if (!schedules) {
    throw InputError(
        fmt::format("the collectives alone have over {} steps; trace a shorter or smaller run",
                    max_predicted_steps));
  }
  for (const Schedule& schedule : *schedules) {
    planned_steps_ += schedule.steps.size();
  }
  return {std::move(*schedules), variant.name()};
}

ReplayedCollectives::Priced ReplayedCollectives::plan(const trace::CollectiveCall& call) {
  const std::vector<Rank>& ranks = trace_.communicators[call.communicator];
  const Platform members = platform_.subset(ranks);
  const Problem problem = problem_of(call, members.ranks());
  if (tuning_ == nullptr || call.operation.makes_communicator ||
      std::ranges::count(tuning_->steers, problem.collective) == 0) {
    return plan_untuned(call, problem, members);
  }
  const Platform planned_for = platform_of_communicator(*tuning_, platform_, ranks);
  const auto [variant, basis] =
      make_choice(problem, planned_for, tuning_, SelectionMode::forcing_application);
  if (variant.kind == VariantKind::library) {
    return plan_untuned(call, problem, members);
  }
  const std::optional<Variant> twin = variant.forced ? stand_in_for(variant) : variant;
  const bool can_replay = twin && twin->planner != nullptr && twin->serves(problem, planned_for);
  Priced priced =
      can_replay ? build(*twin, problem, planned_for) : plan_untuned(call, problem, members);
  if (priced.name != variant.name()) {
    priced.name +=
        fmt::format(" for {}{}", variant.name(), can_replay ? "" : ", which has no schedule");
  }
  priced.name += ", chosen by the " + basis;
  return priced;
}

ReplayedCollectives::Priced ReplayedCollectives::plan_untuned(const trace::CollectiveCall& call,
                                                              const Problem& problem,
                                                              const Platform& members) {
  for (const Variant& variant : chosen_) {
    try {
      if (call.operation == variant.collective) {
        return build(variant, problem, members);
      }
    } catch (const Unsupported&) {
      continue;
    }
  }
  if (const std::optional<Variant> known = known_library_choice(problem)) {
    return build(*known, problem, members);
  }
  const GuessKey key{call.communicator, problem.collective, problem.commutative,
                     std::bit_width(static_cast<std::uint64_t>(rule_size(problem)))};
  auto guess = guesses_.find(key);
  if (guess == guesses_.end() || !guess->second.serves(problem, members)) {
    guess =
        guesses_.insert_or_assign(key, guess_library_choice(scale_down(problem, members))).first;
  }
  return build(guess->second, problem, members);
}

const std::vector<Schedule>& ReplayedCollectives::schedules_for(std::int32_t call) {
  if (by_call_[call] == nullptr) {
    const trace::CollectiveCall& made = trace_.collectives[call];
    const auto [place, is_new] = by_shape_.try_emplace(
        Shape{made.operation, made.communicator, made.root, made.bytes, made.element_size,
              made.commutative, made.blocks, made.traffic.get()});
    if (is_new) {
      place->second = plan(made);
    }
    by_call_[call] = &place->second;
  }
  return by_call_[call]->schedules;
}

AlgorithmUses ReplayedCollectives::uses() const {
  AlgorithmUses counts;
  for (std::size_t call = 0; call < by_call_.size(); ++call) {
    if (by_call_[call] != nullptr) {
      ++counts[trace_.collectives[call].operation][by_call_[call]->name];
    }
  }
  return counts;
}

}  // namespace collbench
