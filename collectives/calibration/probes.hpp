#pragma once

#include "collectives/runtime/mpi/communicator.hpp"

// Small timed exchanges from which speeds are worked out. In each, one rank leads and its peers
// follow; a follower that waits for its turn leaves a shared core to those being measured.
namespace collbench {

void send_signal(const Communicator& ranks, Rank peer);
void await_signal(const Communicator& ranks, Rank peer);
// Waits for all ranks without taking a shared core.
void rest_until_all_arrive(const Communicator& ranks);

// The best of several tries, since noise only ever adds time.
struct SmallMessageCosts {
  Time round_trip{};
  // On the leading rank.
  Time send_overhead{};
  Time receive_overhead{};
  Time gap{};
};
SmallMessageCosts probe_small_messages(const Communicator& ranks, Rank peer);
// Send and receive overheads of a message of this size, which must be sent eagerly.
SmallMessageCosts probe_overheads(const Communicator& ranks, Rank peer, Bytes size, Rate rate);

// The median one-way time of a freshly written message, as a benchmark sends it. Data that went
// to and fro would take longer, since both cores' caches would hold it.
Time probe_message(const Communicator& ranks, Rank peer, Bytes size);

// Sends every message from `leader` back, until it calls release().
void echo(const Communicator& ranks, Rank leader);
// Swallows every message from `leader`, until it calls release().
void sink(const Communicator& ranks, Rank leader);
void release(const Communicator& ranks, Rank follower);

// Runs `lead` on the leader and `follow` on the follower. Others pass straight through.
template <class Lead>
void take_turn(const Communicator& ranks, Rank leader, Rank follower,
               void (*follow)(const Communicator&, Rank), Lead lead) {
  if (ranks.rank() == follower) {
    send_signal(ranks, leader);
    follow(ranks, leader);
  } else if (ranks.rank() == leader) {
    await_signal(ranks, follower);
    lead();
    release(ranks, follower);
  }
}

// How many bytes an idle link of this rate passes to a sink at once.
Bytes probe_burst(const Communicator& ranks, Rank sink, Rate rate);

// The time to add two vectors of floats of this size.
Time probe_combine(Bytes size);

// Stays in cache, as a pipeline's segments do.
inline constexpr Bytes combine_probe = 64 * KiB;
inline constexpr Bytes largest_probe = 4 * MiB;
// Of the messages that followers echo or swallow.
inline constexpr int payload_tag = 0;

}  // namespace collbench
