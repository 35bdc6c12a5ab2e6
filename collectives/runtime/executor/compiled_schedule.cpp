#include "collectives/runtime/executor/compiled_schedule.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <tuple>

namespace collbench {
namespace {

bool is_message(const Step& step) {
  return step.action == Action::send || step.action == Action::receive;
}

// Where a pair of ranks has more messages than a lane has tags, a tag is used again once the
// message that last bore it is done.
Schedule with_reused_tags_in_order(Schedule schedule) {
  if (std::ranges::all_of(schedule.steps, [](const Step& s) { return s.tag < tags_per_lane; })) {
    return schedule;
  }
  std::map<std::tuple<Action, Rank, int>, StepId> last_with_tag;
  for (StepId id = 0; id < std::ssize(schedule.steps); ++id) {
    Step& step = schedule.steps[id];
    if (is_message(step)) {
      const auto [last, is_first] =
          last_with_tag.try_emplace({step.action, step.peer, step.tag % tags_per_lane}, id);
      if (!is_first) {
        step.after.push_back(std::exchange(last->second, id));
      }
    }
  }
  return schedule;
}

}  // namespace

CompiledSchedule::CompiledSchedule(Schedule steps, const Communicator& communicator,
                                   Bytes element_size)
    : schedule{with_reused_tags_in_order(std::move(steps))},
      dependents{schedule},
      messages{communicator.messages()},
      element_size{element_size},
      envelopes(schedule.steps.size()) {
  for (StepId id = 0; id < std::ssize(schedule.steps); ++id) {
    const Step& step = schedule.steps[id];
    if (step.after.empty()) {
      first_steps.push_back(id);
    }
    holds_from_entry |= step.action == Action::hold_until;
    if (!is_message(step)) {
      continue;
    }
    const Bytes size = std::max(step.source.size, step.target.size);
    const Rank receiver = step.action == Action::send ? step.peer : communicator.rank();
    envelopes[id] = {
        size <= INT_MAX ? static_cast<int>(size) : 1,
        size <= INT_MAX ? MPI_BYTE : oversize_types.emplace_back(run_of_bytes(size)).get(),
        messages->mailbox(step.peer).rank,
        messages->mailbox(receiver).first_tag + step.tag % tags_per_lane};
  }
}

}  // namespace collbench
