#include "benchmarks/predict/replay_collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "benchmarks/predict/cell_prediction.hpp"
#include "benchmarks/predict/predictions.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/selection/library_guess.hpp"
#include "collectives/selection/traffic_shape.hpp"

namespace collbench {
namespace {

using trace::Operation;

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
  if (call.operation == Operation::new_communicator) {
    // The members must agree on a number for it.
    return {.collective = Collective::allreduce, .ranks = ranks, .bytes = 4, .element_size = 4};
  }
  Problem problem{.collective = parse_collective(trace::name_of(call.operation)),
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
                                         std::vector<Variant> chosen)
    : trace_{trace},
      platform_{platform},
      chosen_{std::move(chosen)},
      by_call_(trace.collectives.size()) {}

ReplayedCollectives::Priced ReplayedCollectives::plan(const trace::CollectiveCall& call) {
  const Platform members = platform_.subset(trace_.communicators[call.communicator]);
  const Problem problem = problem_of(call, members.ranks());
  const auto priced = [&](const Plan& plan, const std::string& name) {
    auto schedules = schedules_within(max_predicted_steps - planned_steps_, plan, problem);
    if (!schedules) {
      throw InputError(
          fmt::format("the collectives alone have over {} steps; trace a shorter or smaller run",
                      max_predicted_steps));
    }
    for (const Schedule& schedule : *schedules) {
      planned_steps_ += schedule.steps.size();
    }
    return Priced{std::move(*schedules), trace::name_of(call.operation) + " as " + name};
  };
  for (const Variant& variant : chosen_) {
    try {
      if (variant.collective == problem.collective &&
          call.operation != Operation::new_communicator) {
        return priced(plan_for_prediction(variant, problem, members), variant.name());
      }
    } catch (const Unsupported&) {
      continue;
    }
  }
  const GuessKey key{call.communicator, problem.collective, problem.commutative,
                     std::bit_width(static_cast<std::uint64_t>(rule_size(problem)))};
  auto guess = guesses_.find(key);
  if (guess == guesses_.end() || !guess->second.serves(problem, members)) {
    guess =
        guesses_.insert_or_assign(key, guess_library_choice(scale_down(problem, members))).first;
  }
  return priced(plan_for_prediction(guess->second, problem, members), guess->second.name());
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

std::map<std::string, std::int64_t> ReplayedCollectives::uses() const {
  std::map<std::string, std::int64_t> counts;
  for (const Priced* priced : by_call_) {
    if (priced != nullptr) {
      ++counts[priced->name];
    }
  }
  return counts;
}

}  // namespace collbench
