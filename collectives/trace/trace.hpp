#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collectives/schedule/traffic.hpp"
#include "collectives/trace/operation.hpp"

// What a program did, as the preload recorded it. Messages and collectives are already matched.
namespace collbench::trace {

// A place in one rank's list of events.
using EventId = std::int32_t;
inline constexpr EventId no_event = -1;

enum class Kind : std::uint8_t {
  send,        // starts a message to `peer`; `link` is the receive among the peer's events
  receive,     // posts a receive from `peer`; `link` is the send among the peer's events
  wait,        // returns once `link`, an earlier send or receive of this rank, is done
  probe,       // returns once the send `link` of `peer` has announced itself; consumes nothing
  poll,        // tests or probes that found nothing; MPI progresses during `work`
  collective,  // blocking; `link` is a place in Trace::collectives
  unmodelled,  // no model covers it; `link` is a place in Trace::unmodelled
  finish,      // MPI_Finalize, every rank's last event
};

// The numbers are part of the file format.
enum class SendMode : std::uint8_t { standard, synchronous, buffered };

// One call may give several events, a line of the file each; only the first has a gap and only the
// last a duration. MPI_Waitall gives a wait for each request, MPI_Sendrecv a receive, a send and
// two waits. A test that succeeded is a wait, and a started persistent request a send or a receive.
struct Event {
  Kind kind = Kind::finish;
  SendMode mode = SendMode::standard;
  // A send or receive that is waited for at once. Others have one wait, or none if they were freed.
  bool blocking = false;
  // In the world; a wildcard is replaced by what it matched.
  Rank peer = no_rank;
  int tag = 0;
  // A place in Trace::communicators.
  std::int32_t communicator = 0;
  std::int32_t link = no_event;
  // The line in the rank's file: for messages to the user.
  std::int32_t position = 0;
  // The message's real size, at the receiver too.
  Bytes bytes = 0;
  // Computation since the rank's previous call returned. Where ranks shared cores, the wait for
  // one counts towards the duration.
  Time gap{};
  // As recorded, from the common start of all ranks, and then inside MPI.
  Time entered{};
  Time duration{};
  // Computation between the calls of a poll. Zero if the rank was only spinning.
  Time work{};
};

// One collective call, shared by its members. Ranks here count within the communicator.
struct CollectiveCall {
  Operation operation;
  std::int32_t communicator = 0;
  Rank root = 0;
  // The message, vector or block of one rank. Where ranks differ, the largest block.
  Bytes bytes = 0;
  Bytes element_size = 1;
  bool commutative = true;
  // Each member's block, if the operation has_blocks.
  std::vector<Bytes> blocks;
  // If it has_rows. Successive calls with the same counts share one.
  std::shared_ptr<const Traffic> traffic;
};

struct UnmodelledCalls {
  std::string name;
  // Over all ranks.
  std::int64_t count = 0;
  Time time{};
};

struct Trace {
  std::string program;
  // By world rank.
  std::vector<std::vector<Event>> events;
  std::vector<std::string> hosts;
  // The world ranks of each communicator's members. The first is MPI_COMM_WORLD.
  std::vector<std::vector<Rank>> communicators;
  std::vector<CollectiveCall> collectives;
  std::vector<UnmodelledCalls> unmodelled;
  // Calls that began while another of their rank was under way. Their order may be an accident.
  std::int64_t overlapping_calls = 0;
  // Sentences for the user, such as that threads called MPI at the same time.
  std::vector<std::string> warnings;

  int ranks() const { return static_cast<int>(events.size()); }
};

// Throws InputError, with rank and position, for a file that is cut off, damaged, missing, newer or
// from another run, for a message or collective without its other side, and past the size limit.
Trace read_trace(const std::string& folder);

// Writes the alltoallv matrices and each collective's arrival times into `folder`, as files for
// --pattern and --arrival, and returns their paths. Throws InputError rather than replace a file.
std::vector<std::string> write_patterns(const Trace& trace, const std::string& folder);

}  // namespace collbench::trace
