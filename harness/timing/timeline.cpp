#include "harness/timing/timeline.hpp"

#include <algorithm>
#include <tuple>

namespace collbench {
namespace {

// One end of a message.
struct MessageEnd {
  Rank from;
  Rank to;
  int tag;
  Bytes size;
  Time time;
};

std::vector<MessageEnd> in_message_order(std::vector<MessageEnd> ends) {
  std::ranges::sort(ends, {}, [](const MessageEnd& end) {
    return std::tuple{end.from, end.to, end.tag};
  });
  return ends;
}

}  // namespace

std::vector<Message> measured_messages(const Execution& execution, const SyncedClock& clock,
                                       Time start, const Communicator& group,
                                       const Communicator& ranks) {
  const std::vector<Rank> members = group.allgather(ranks.rank());
  std::vector<MessageEnd> sends;
  std::vector<MessageEnd> receives;
  for (std::size_t id = 0; id < execution.times().size(); ++id) {
    const Step& step = execution.schedule().steps[id];
    const StepTimes times = execution.times()[id];
    if (step.action == Action::send) {
      sends.push_back({ranks.rank(), members[step.peer], step.tag, step.source.size,
                       clock.to_shared(times.start) - start});
    } else if (step.action == Action::receive) {
      receives.push_back({members[step.peer], ranks.rank(), step.tag, step.target.size,
                          clock.to_shared(times.end) - start});
    }
  }
  sends = in_message_order(ranks.allgatherv(sends));
  receives = in_message_order(ranks.allgatherv(receives));
  std::vector<Message> messages;
  for (std::size_t i = 0; i < sends.size(); ++i) {
    messages.push_back(
        {sends[i].from, sends[i].to, sends[i].size, sends[i].time, receives[i].time});
  }
  return messages;
}

}  // namespace collbench
