#include "collectives/trace/record/recorder.hpp"

#include <algorithm>
#include <utility>

namespace collbench::trace {

Recorder* recorder = nullptr;

namespace {

// Polls further apart get a line each, since a replay needs to know when MPI could progress.
constexpr Time longest_pause_in_polls = std::chrono::microseconds{10};

void end_line(Time gap, Time duration) {
  recorder->file.put_number(gap.count());
  recorder->file.put_number(duration.count());
  recorder->file.put('\n');
}

void write_polls() {
  if (recorder->polls.count > 0) {
    const Recorder::Polls polls = std::exchange(recorder->polls, {});
    recorder->file.put("poll");
    recorder->file.put_number(polls.count);
    recorder->file.put_number(polls.between.count());
    end_line(polls.gap, recorder->last_return - polls.first_entered);
  }
}

}  // namespace

Record::~Record() {
  if (has_line_) {
    recorder->note_return();
    end_line(gap_, recorder->last_return - start_.entered);
  }
}

Time Record::take_gap() {
  if (start_.entered < recorder->last_return) {
    ++recorder->overlaps;
    start_.entered = recorder->last_return;
  }
  // What the thread spent waiting for a core goes to the call, so that the times still add up.
  const Time gap = std::min(start_.entered - recorder->last_return, start_.longest_gap);
  start_.entered = recorder->last_return + gap;
  return gap;
}

void Record::begin_line(std::string_view word) {
  if (std::exchange(has_line_, true)) {
    end_line(std::exchange(gap_, {}), {});
  } else {
    write_polls();
    gap_ = take_gap();
  }
  recorder->file.prepare_line();
  recorder->file.put(word);
}

void Record::unmodelled(std::string_view why) {
  begin_line("unmodelled ");
  recorder->file.put(start_.name);
  recorder->file.put(why);
}

void Record::found_nothing() {
  const Time gap = take_gap();
  Recorder::Polls& polls = recorder->polls;
  if (polls.count > 0 && gap <= longest_pause_in_polls) {
    ++polls.count;
    polls.between += gap;
  } else {
    write_polls();
    recorder->file.prepare_line();
    polls = {.count = 1, .gap = gap, .first_entered = start_.entered};
  }
  recorder->note_return();
}

int Record::number_of(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) {
    return world_communicator;
  }
  if (const auto known = recorder->communicators.find(comm);
      known != recorder->communicators.end()) {
    return known->second;
  }
  int is_inter = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  unmodelled(is_inter != 0 ? " on an intercommunicator" : " on an unknown communicator");
  return no_communicator;
}

std::int64_t Record::next_request() {
  const std::int64_t number = recorder->last_request.load(std::memory_order_relaxed) + 1;
  recorder->last_request.store(number, std::memory_order_relaxed);
  return number;
}

int trace_unmodelled(const PendingCall& call) {
  return record_call(call, [](Record& record) { record.unmodelled(); });
}

Bytes bytes_of(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) {
    PMPI_Type_size_x(type, &size);
  }
  return count * size;
}

}  // namespace collbench::trace
