// Turns one rank's lines into events.
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "collectives/trace/format.hpp"
#include "collectives/trace/read/assembly.hpp"

namespace collbench::trace {
namespace {

// An empty polling loop takes less than this between two calls, with the clock's own cost.
constexpr Time longest_spin{500};

class EventReader {
 public:
  EventReader(Lines& lines, Assembly& assembly)
      : lines_{lines},
        assembly_{assembly},
        members_{assembly.trace().communicators},
        events_{assembly.trace().events[lines.rank()]},
        communicators_{{0, lines.rank()}, {no_communicator, 0}} {}

  RankSummary read() {
    lines_.expect("start");
    Time clock = time("the start");
    summary_.shared_cores = lines_.has_fields() && integer("the mark for shared cores", 0, 1) != 0;
    // A line that is no event passes its gap on.
    Time gap{};
    while (events_.empty() || events_.back().kind != Kind::finish) {
      const std::string_view word = lines_.next();
      event_ = {.position = lines_.position()};
      event_.duration = Time{lines_.last_number("the duration", 0, largest_quantity)};
      const Time own_gap{lines_.last_number("the gap", 0, largest_quantity)};
      event_.gap = gap += own_gap;
      event_.entered = clock + own_gap;
      clock = event_.entered + event_.duration;
      if (clock.count() > 16 * largest_quantity) {
        lines_.refuse("the times add up to over half a year");
      }
      if (read_fields(word)) {
        events_.push_back(event_);
        gap = {};
      }
    }
    if (!lines_.is_last_line()) {
      lines_.refuse("the file goes on after the rank has finished");
    }
    settle_open_receives();
    drop_spinning();
    correct_drift();
    events_.shrink_to_fit();
    return summary_;
  }

 private:
  // Whether the line is an event.
  bool read_fields(std::string_view word) {
    if (word == "send" || word == "receive") {
      read_message(word == "send");
    } else if (word == "sent" || word == "received") {
      read_wait(word == "sent" ? Kind::send : Kind::receive);
    } else if (word == "probe") {
      event_.kind = Kind::probe;
      event_.communicator = membership().communicator;
      read_envelope(event_, 0);
    } else if (word == "poll") {
      read_poll();
    } else if (word == "unmodelled") {
      assembly_.set_unmodelled(event_, lines_.text());
    } else if (word == "finish") {
      read_finish();
    } else if (word == "cancelled") {
      assembly_.set_unmodelled(events_[take_request()], "messages that were cancelled");
      return false;
    } else if (word == "communicator") {
      read_communicator();
      return false;
    } else {
      read_collective(word);
    }
    return true;
  }

  Time time(std::string_view what) { return Time{lines_.number(what, 0, largest_quantity)}; }
  int integer(std::string_view what, std::int64_t minimum, std::int64_t maximum) {
    return static_cast<int>(lines_.number(what, minimum, maximum));
  }
  int rank_in(std::int32_t communicator, std::string_view what, int minimum = 0) {
    return integer(what, minimum, std::ssize(members_[communicator]) - 1);
  }

  Membership membership_of(int number) {
    if (communicators_[number].communicator == no_communicator) {
      const Origin self{no_communicator, any - 1, {lines_.rank(), 1, 1}};
      communicators_[number].communicator = assembly_.communicator_of(self, 0, lines_);
    }
    return communicators_[number];
  }
  Membership membership() {
    return membership_of(integer("the communicator", 0, std::ssize(communicators_) - 1));
  }

  // `minimum` is `any` where wildcards may stand.
  void read_envelope(Event& event, int minimum) {
    const int peer = rank_in(event.communicator, "the peer", minimum);
    event.peer = peer == any ? no_rank : members_[event.communicator][peer];
    event.tag = integer("the tag", minimum, INT_MAX);
  }

  void read_message(bool is_send) {
    event_.kind = is_send ? Kind::send : Kind::receive;
    event_.communicator = membership().communicator;
    const std::int64_t request = lines_.last_number("the request", 0, largest_quantity);
    event_.blocking = request == no_request;
    read_envelope(event_, is_send || event_.blocking ? 0 : any);
    if (is_send) {
      event_.bytes = lines_.number("the size", 0, largest_quantity);
      event_.mode =
          static_cast<SendMode>(integer("the mode", 0, static_cast<int>(SendMode::buffered)));
    }
    if (!event_.blocking && !open_requests_.emplace(request, events_.size()).second) {
      lines_.refuse(fmt::format("request {} is under way already", request));
    }
  }

  EventId take_request() {
    const std::int64_t request = lines_.number("the request", 1, largest_quantity);
    const auto open = open_requests_.extract(request);
    if (!open) {
      lines_.refuse(fmt::format("request {} is not under way", request));
    }
    return open.mapped();
  }

  void read_wait(Kind awaited) {
    event_.kind = Kind::wait;
    event_.link = take_request();
    Event& start = events_[event_.link];
    if (start.kind != awaited) {
      lines_.refuse(fmt::format("line {} started another kind of request", start.position));
    }
    if (awaited == Kind::receive) {
      read_envelope(start, 0);
    }
  }

  void read_poll() {
    event_.kind = Kind::poll;
    const std::int64_t pauses = lines_.number("the count", 1, largest_quantity) - 1;
    event_.work = Time{lines_.number("the time between", 0, event_.duration.count())};
    event_.duration -= event_.work;
    if (event_.work <= pauses * longest_spin) {
      tight_polls_.push_back(static_cast<EventId>(events_.size()));
    }
  }

  void read_collective(std::string_view word) {
    const std::optional<Operation> operation = operation_named(word);
    if (!operation) {
      lines_.refuse(fmt::format("'{}' is no kind of line", word.substr(0, 40)));
    }
    const Membership member = membership();
    const CollectiveCall layout{
        .operation = *operation,
        .communicator = member.communicator,
        .root = rank_in(member.communicator, "the root"),
        .bytes = lines_.number("the size", 0, largest_quantity),
        .element_size = lines_.number("the element size", 1, largest_quantity),
        .commutative = integer("the commutativity", 0, 1) != 0};
    std::vector<Transfer> row;
    while (has_rows(layout.operation) && lines_.has_fields()) {
      row.push_back({member.own_rank, rank_in(member.communicator, "the peer"),
                     lines_.number("the size", 0, largest_quantity)});
    }
    event_.kind = Kind::collective;
    event_.communicator = member.communicator;
    event_.link = assembly_.join(member, layout, row, lines_);
  }

  void read_communicator() {
    const auto known = std::ssize(communicators_);
    const int ranks = assembly_.trace().ranks();
    lines_.number("the communicator", known, known);
    const int parent = integer("the parent", no_communicator, known - 1);
    Origin origin{parent == no_communicator ? parent : membership_of(parent).communicator,
                  integer("the tag", any, INT_MAX)};
    const Rank own_rank = integer("the rank", 0, ranks - 1);
    while (lines_.has_fields()) {
      origin.runs.insert(origin.runs.end(),
                         {integer("a member", 0, ranks - 1), integer("a stride", -ranks, ranks),
                          integer("a length", 1, ranks)});
    }
    const std::int32_t made = assembly_.communicator_of(origin, made_alike_[origin]++, lines_);
    if (own_rank >= std::ssize(members_[made]) || members_[made][own_rank] != lines_.rank()) {
      lines_.refuse("the rank is not at that place among the communicator's members");
    }
    communicators_.push_back({made, own_rank});
  }

  void read_finish() {
    event_.kind = Kind::finish;
    event_.duration = {};
    drift_ = Time{lines_.number("the drift", -largest_quantity, largest_quantity)};
    summary_.missed_fortran = integer("the mark for Fortran", 0, 1) != 0;
    summary_.overlapping_calls = lines_.number("the overlaps", 0, largest_quantity);
  }

  void settle_open_receives() {
    for (const auto& [request, place] : open_requests_) {
      Event& start = events_[place];
      if (start.kind == Kind::receive && (start.peer == no_rank || start.tag == any)) {
        assembly_.set_unmodelled(start, "receives that were never completed");
      } else if (start.kind == Kind::receive) {
        start.link = perhaps_no_event;
      }
    }
  }

  // A tight loop that ends in finding something was waiting, which a replay works out for itself.
  void drop_spinning() {
    std::ranges::reverse(tight_polls_);
    for (const EventId place : tight_polls_) {
      const Event& next = events_[place + 1];
      if (next.kind == Kind::wait || next.kind == Kind::probe || next.kind == Kind::unmodelled ||
          (next.kind == Kind::poll && next.work == Time::zero())) {
        events_[place].duration += std::exchange(events_[place].work, {});
      }
    }
  }

  void correct_drift() {
    const auto span = std::max<double>(events_.back().entered.count(), 1);
    for (Event& event : events_) {
      event.entered += Time{std::llround(event.entered.count() / span * drift_.count())};
    }
  }

  Lines& lines_;
  Assembly& assembly_;
  const std::vector<std::vector<Rank>>& members_;
  std::vector<Event>& events_;
  // By the rank's own numbers. MPI_COMM_SELF joins the trace at its first use.
  std::vector<Membership> communicators_;
  std::map<Origin, int> made_alike_;
  std::unordered_map<std::int64_t, EventId> open_requests_;
  std::vector<EventId> tight_polls_;
  Event event_;
  Time drift_{};
  RankSummary summary_;
};

}  // namespace

RankSummary read_events(Lines& lines, Assembly& assembly) {
  return EventReader{lines, assembly}.read();
}

}  // namespace collbench::trace
