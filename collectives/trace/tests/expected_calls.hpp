#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "collectives/trace/format.hpp"

// What a trace of `traced_program calls` holds: the kept sample, and a fresh recording alike.
namespace collbench::trace {

// Empty at first, and removed with all in it.
struct ScratchFolder {
  ScratchFolder() : path{testing::TempDir() + "collbench-trace-XXXXXX"} {
    EXPECT_NE(mkdtemp(path.data()), nullptr);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::string path;
};

// Sender, receiver, tag and size.
using MessageSet = std::multiset<std::tuple<Rank, Rank, int, Bytes>>;

// Also checks that both ends point at each other, and that each request has one wait.
inline MessageSet messages_of(const Trace& trace) {
  MessageSet messages;
  for (Rank rank = 0; rank < trace.ranks(); ++rank) {
    const std::vector<Event>& events = trace.events[rank];
    std::vector<int> waits(events.size());
    for (EventId place = static_cast<EventId>(events.size()) - 1; place >= 0; --place) {
      const Event& event = events[place];
      if (event.kind == Kind::wait) {
        ++waits[event.link];
      } else if (event.kind == Kind::send || event.kind == Kind::receive) {
        const Event& other = trace.events[event.peer][event.link];
        EXPECT_EQ(std::tuple(other.peer, other.link, other.bytes, other.communicator),
                  std::tuple(rank, place, event.bytes, event.communicator));
        EXPECT_EQ(waits[place], event.blocking ? 0 : 1)
            << "rank " << rank << ", line " << event.position;
      }
      if (event.kind == Kind::receive) {
        messages.emplace(event.peer, rank, event.tag, event.bytes);
      }
    }
  }
  return messages;
}

inline std::map<std::string, std::int64_t> unmodelled_counts(const Trace& trace) {
  std::map<std::string, std::int64_t> counts;
  for (const UnmodelledCalls& calls : trace.unmodelled) {
    counts[calls.name] = calls.count;
  }
  return counts;
}

inline std::vector<Event> events_like(const Trace& trace, Rank rank, Kind kind, int tag) {
  std::vector<Event> found = trace.events[rank];
  std::erase_if(found, [&](const Event& event) { return event.kind != kind || event.tag != tag; });
  return found;
}

inline void expect_messages_of_calls(const Trace& trace) {
  MessageSet expected{
      {0, 1, 20, 20}, {2, 0, 30, 30}, {3, 1, 30, 30}, {0, 1, 33, 1000}, {0, 1, 33, 1001}};
  for (int tag = 20; tag <= 25; ++tag) {
    expected.emplace(0, 1, tag, tag);
  }
  expected.emplace(3, 0, 1, 1);
  for (Rank rank = 1; rank < 4; ++rank) {
    expected.insert({{rank - 1, rank, 1, 1}, {rank - 1, rank, 2, 2}});
    for (int tag = 100 + rank; tag < 160; tag += 10) {
      expected.emplace(rank, 0, tag, tag);
    }
  }
  EXPECT_EQ(messages_of(trace), expected);
  EXPECT_EQ(events_like(trace, 1, Kind::receive, 33).at(0).bytes, 1001);
  EXPECT_EQ(events_like(trace, 0, Kind::send, 20).at(1).mode, SendMode::synchronous);
  EXPECT_EQ(events_like(trace, 0, Kind::send, 21).at(0).mode, SendMode::buffered);
  EXPECT_GE(events_like(trace, 0, Kind::send, 24).at(0).gap, std::chrono::milliseconds{30});
  for (const int tag : {21, 22, 23, 25}) {
    EXPECT_EQ(events_like(trace, 1, Kind::probe, tag).at(0).link,
              events_like(trace, 1, Kind::receive, tag).at(0).link);
  }
}

inline void expect_collectives_of_calls(const Trace& trace, int version) {
  std::string seen;
  for (const Event& event : trace.events[1]) {
    if (event.kind == Kind::collective) {
      const CollectiveCall& call = trace.collectives[event.link];
      seen += std::string{word_of(call.operation)} + " " + std::to_string(call.bytes);
      seen += call.root != 0 ? " at " + std::to_string(call.root) : "";
      seen += call.element_size != 1 ? " by " + std::to_string(call.element_size) : "";
      seen += call.blocks == std::vector<Bytes>{4, 8, 12, 16} ? " rising" : "";
      const std::vector<Rank>& members = trace.communicators[call.communicator];
      seen += members == std::vector{3, 1} ? " odd, "
              : members == std::vector{1}  ? " alone, "
                                           : ", ";
    }
  }
  EXPECT_EQ(seen,
            "barrier 0, barrier 0, barrier 0, barrier 0, barrier 0, barrier 0, barrier 0, "
            "new_communicator 0, bcast 31 at 1 odd, new_communicator 0, new_communicator 0, "
            "barrier 0 alone, gather 20 at 2, gatherv 16 at 2 rising, scatter 24 at 2, "
            "scatterv 16 at 2 rising, allgather 28, allgatherv 16 rising, alltoall 32, "
            "reduce 36 at 2 by 4, allreduce 80 by 8, reduce_scatter 16 by 4 rising, scan 44 by 4, "
            "exscan 48 by 4, alltoallv 36, alltoallv 36, " +
                std::string{version == 1 ? "alltoallv" : "alltoallw"} + " 2, ");
}

inline void expect_trace_of_calls(const Trace& trace, int version = format_version) {
  ASSERT_EQ(trace.ranks(), 4);
  EXPECT_EQ(trace.program, "traced_program");
  expect_messages_of_calls(trace);
  expect_collectives_of_calls(trace, version);
  const std::map<std::string, std::int64_t> unmodelled{{"MPI_Ibarrier", 4},
                                                       {"MPI_Intercomm_create", 4},
                                                       {"MPI_Recv on an intercommunicator", 2},
                                                       {"MPI_Send on an intercommunicator", 2},
                                                       {"MPI_Waitall of an unmodelled request", 4},
                                                       {"messages that were cancelled", 2}};
  EXPECT_EQ(unmodelled_counts(trace), unmodelled);
}

}  // namespace collbench::trace
