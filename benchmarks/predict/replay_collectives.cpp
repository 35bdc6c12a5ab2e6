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

// Collectives with uneven blocks, as who sends what to whom.
std::shared_ptr<const Traffic> traffic_of_blocks(const trace::CollectiveCall& call, int ranks) {
  std::vector<Transfer> transfers;
  for (Rank owner = 0; owner < ranks; ++owner) {
    const Bytes block = call.blocks[owner];
    if (call.operation == Operation::gatherv) {
      transfers.push_back({owner, call.root, block});
    } else if (call.operation == Operation::scatterv) {
      transfers.push_back({call.root, owner, block});
    } else {
      for (Rank other = 0; other < ranks; ++other) {
        transfers.push_back(call.operation == Operation::allgatherv
                                ? Transfer{owner, other, block}
                                : Transfer{other, owner, block});
      }
    }
  }
  return std::make_shared<Traffic>(ranks, std::move(transfers));
}

// The collective of the operation's name, if collbench has it.
std::optional<Collective> collective_of(Operation operation) {
  const std::string name = trace::name_of(operation);
  const auto spec = std::ranges::find(collective_specs, name, &CollectiveSpec::name);
  return spec == collective_specs.end() ? std::nullopt : std::optional{spec->collective};
}

Problem problem_of(const trace::CollectiveCall& call, int ranks) {
  const Collective collective =
      collective_of(call.operation).value_or(trace::spec_of(call.operation).replayed_as);
  if (call.operation == Operation::new_communicator) {
    // The members must agree on a number for it.
    return {.collective = collective, .ranks = ranks, .bytes = 4, .element_size = 4};
  }
  return {.collective = collective,
          .ranks = ranks,
          .root = call.root,
          .bytes = call.bytes,
          .element_size = std::max(call.element_size, Bytes{1}),
          .commutative = call.commutative,
          .traffic = call.blocks.empty() ? call.traffic : traffic_of_blocks(call, ranks)};
}

void build_prefix_chain(Builder& builder) {
  const Rank rank = builder.rank();
  builder.copy(builder.input(), builder.output());
  if (rank > 0) {
    const Range before = builder.scratch(builder.problem().bytes);
    builder.receive(rank - 1, before);
    builder.combine(before, builder.output());
  }
  if (rank + 1 < builder.problem().ranks) {
    builder.send(rank + 1, builder.output());
  }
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
  const bool is_prefix = call.operation == Operation::scan || call.operation == Operation::exscan;
  if (is_prefix && !collective_of(call.operation)) {
    return priced({build_prefix_chain}, "chain");
  }
  for (const Variant& variant : chosen_) {
    try {
      if (variant.collective == collective_of(call.operation)) {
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
