// Messages of one sender, receiver, communicator and tag never overtake each other, so the k-th
// send meets the k-th receive that was posted.
#include <fmt/core.h>

#include <algorithm>

#include "collectives/trace/read/assembly.hpp"

namespace collbench::trace {
namespace {

// One end of a message to some receiver.
struct End {
  Rank sender;
  std::int32_t communicator;
  int tag;
  EventId event;

  auto channel() const { return std::tuple{sender, communicator, tag}; }
  auto operator<=>(const End&) const = default;
};

[[noreturn]] void refuse_unmatched(Rank rank, const Event& event) {
  refuse_at(
      rank, event.position,
      event.kind == Kind::send
          ? fmt::format("unmatched message: rank {} never receives these {} bytes with tag {}",
                        event.peer, event.bytes, event.tag)
          : fmt::format("unmatched message: rank {} never sends this one with tag {}", event.peer,
                        event.tag));
}

std::vector<End> receives_and_probes(const std::vector<Event>& events) {
  std::vector<End> ends;
  for (EventId place = 0; place < std::ssize(events); ++place) {
    if (const Event& event = events[place];
        event.kind == Kind::receive || event.kind == Kind::probe) {
      ends.push_back({event.peer, event.communicator, event.tag, place});
    }
  }
  std::ranges::sort(ends);
  return ends;
}

void match_at(Rank receiver, std::vector<End> sends, Assembly& assembly) {
  std::vector<std::vector<Event>>& events = assembly.trace().events;
  std::ranges::sort(sends);
  auto next = sends.begin();
  for (const End& end : receives_and_probes(events[receiver])) {
    Event& receive = events[receiver][end.event];
    if (next != sends.end() && next->channel() == end.channel()) {
      Event& send = events[next->sender][next->event];
      receive.link = next->event;
      receive.bytes = send.bytes;
      if (receive.kind == Kind::receive) {
        send.link = end.event;
        ++next;
      }
    } else if (next != sends.end() && next->channel() < end.channel()) {
      break;
    } else if (receive.link == perhaps_no_event) {
      assembly.set_unmodelled(receive, "receives that were never completed");
    } else {
      refuse_unmatched(receiver, receive);
    }
  }
  if (next != sends.end()) {
    refuse_unmatched(next->sender, events[next->sender][next->event]);
  }
}

}  // namespace

void match_messages(Assembly& assembly) {
  const Trace& trace = assembly.trace();
  std::vector<std::vector<End>> sends_to(trace.ranks());
  for (Rank rank = 0; rank < trace.ranks(); ++rank) {
    for (EventId place = 0; place < std::ssize(trace.events[rank]); ++place) {
      if (const Event& event = trace.events[rank][place]; event.kind == Kind::send) {
        sends_to[event.peer].push_back({rank, event.communicator, event.tag, place});
      }
    }
  }
  for (Rank rank = 0; rank < trace.ranks(); ++rank) {
    match_at(rank, std::move(sends_to[rank]), assembly);
  }
}

}  // namespace collbench::trace
