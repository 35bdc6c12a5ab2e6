#include "collectives/calibration/probes.hpp"

#include <algorithm>
#include <memory>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

enum Tag { payload = payload_tag, end_of_turn, signal, unanswered, acknowledged };

// On an oversubscribed machine, while it is another rank's turn.
constexpr Time nap = 1ms;

// A simulation has no noise, and pays for every message.
int tries(int on_real_hardware) {
  return time_is_simulated() ? 2 : on_real_hardware;
}

template <class Work>
Time time_of(Work work) {
  const Time start = now();
  work();
  return now() - start;
}

// Polls twice per nap, because a poll that fetches a message does not yet report it.
template <class Poll>
void nap_until(Poll is_done) {
  while (!is_done()) {
    if (is_done()) {
      return;
    }
    sleep_for(nap);
  }
}

void await_message(const Communicator& ranks, Rank peer) {
  if (is_oversubscribed()) {
    nap_until([&] {
      int found = 0;
      check_mpi(PMPI_Iprobe(peer, MPI_ANY_TAG, ranks.handle(), &found, MPI_STATUS_IGNORE));
      return found != 0;
    });
  }
}

void send(const Communicator& ranks, Rank peer, const void* data, Bytes size, Tag tag = payload) {
  check_mpi(PMPI_Send(data, to_count(size), MPI_BYTE, peer, tag, ranks.handle()));
}

void receive(const Communicator& ranks, Rank peer, void* data, Bytes size, Tag tag = payload) {
  check_mpi(
      PMPI_Recv(data, to_count(size), MPI_BYTE, peer, tag, ranks.handle(), MPI_STATUS_IGNORE));
}

void follow(const Communicator& ranks, Rank leader, bool answers) {
  const std::unique_ptr<std::byte[]> buffer{new std::byte[largest_probe]};
  await_message(ranks, leader);
  while (true) {
    MPI_Status status;
    check_mpi(PMPI_Recv(buffer.get(), largest_probe, MPI_BYTE, leader, MPI_ANY_TAG, ranks.handle(),
                        &status));
    if (status.MPI_TAG == end_of_turn) {
      return;
    }
    if (answers && status.MPI_TAG != unanswered) {
      int size = 0;
      PMPI_Get_count(&status, MPI_BYTE, &size);
      send(ranks, leader, buffer.get(), status.MPI_TAG == acknowledged ? 0 : size);
    }
  }
}

SmallMessageCosts best_exchange(const Communicator& ranks, Rank peer, Bytes size, int trips,
                                int late_receives, Time on_the_wire = {}) {
  std::vector<std::byte> data(size);
  const auto ping = [&] { send(ranks, peer, data.data(), size); };
  const auto pong = [&] { receive(ranks, peer, data.data(), size); };
  SmallMessageCosts best{Time::max(), Time::max(), Time::max()};
  for (int i = 0; i < trips; ++i) {
    const Time sending = time_of(ping);
    best.send_overhead = std::min(best.send_overhead, sending);
    best.round_trip = std::min(best.round_trip, sending + time_of(pong));
  }
  for (int i = 0; i < late_receives; ++i) {
    best.send_overhead = std::min(best.send_overhead, time_of(ping));
    // The answer is then waiting, so receiving it costs nothing but the overhead.
    spin_until(now() + 3 * best.round_trip + on_the_wire);
    best.receive_overhead = std::min(best.receive_overhead, time_of(pong));
  }
  return best;
}

}  // namespace

void send_signal(const Communicator& ranks, Rank peer) {
  send(ranks, peer, nullptr, 0, signal);
}

void await_signal(const Communicator& ranks, Rank peer) {
  await_message(ranks, peer);
  receive(ranks, peer, nullptr, 0, signal);
}

void rest_until_all_arrive(const Communicator& ranks) {
  if (!is_oversubscribed()) {
    return ranks.barrier();
  }
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(PMPI_Ibarrier(ranks.handle(), &request));
  nap_until([&] {
    int done = 0;
    check_mpi(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
    return done != 0;
  });
}

SmallMessageCosts probe_small_messages(const Communicator& ranks, Rank peer) {
  constexpr int train = 16;
  std::int64_t word = 0;
  SmallMessageCosts best = best_exchange(ranks, peer, sizeof word, tries(60), tries(30));
  Time longer_trip = Time::max();
  for (int i = 0; i < tries(6); ++i) {
    longer_trip = std::min(longer_trip, time_of([&] {
                             for (int extra = 0; extra < train; ++extra) {
                               send(ranks, peer, &word, sizeof word, unanswered);
                             }
                             send(ranks, peer, &word, sizeof word);
                             receive(ranks, peer, &word, sizeof word);
                           }));
  }
  best.gap = std::max(Time::zero(), (longer_trip - best.round_trip) / train);
  return best;
}

SmallMessageCosts probe_overheads(const Communicator& ranks, Rank peer, Bytes size, Rate rate) {
  return best_exchange(ranks, peer, size, tries(2), tries(5), rate.time_for(size));
}

Time probe_message(const Communicator& ranks, Rank peer, Bytes size) {
  const auto median_trip = [&](Bytes length) {
    std::vector<std::byte> data(length);
    std::vector<Time> trips(tries(length > 64 * KiB ? 7 : 41));
    for (Time& trip : trips) {
      std::ranges::fill(data, std::byte{1});
      trip = time_of([&] {
        send(ranks, peer, data.data(), length, acknowledged);
        receive(ranks, peer, nullptr, 0);
      });
    }
    std::ranges::sort(trips);
    return trips[(trips.size() - 1) / 2];
  };
  const Time empty = median_trip(0) / 2;
  return std::max(empty, median_trip(size) - empty);
}

void echo(const Communicator& ranks, Rank leader) {
  follow(ranks, leader, /*answers=*/true);
}

void sink(const Communicator& ranks, Rank leader) {
  follow(ranks, leader, /*answers=*/false);
}

void release(const Communicator& ranks, Rank follower) {
  send(ranks, follower, nullptr, 0, end_of_turn);
}

Bytes probe_burst(const Communicator& ranks, Rank sink, Rate rate) {
  // Under the usual eager limit, and above any burst that a link is likely to allow.
  constexpr Bytes size = 48 * KiB;
  const std::vector<std::byte> data(size);
  const auto best_delivery = [&](Bytes length) {
    Time best = Time::max();
    for (int i = 0; i < tries(4); ++i) {
      spin_until(now() + rate.time_for(length));
      best = std::min(best, time_of([&] {
                        check_mpi(PMPI_Ssend(data.data(), to_count(length), MPI_BYTE, sink, payload,
                                             ranks.handle()));
                      }));
    }
    return best;
  };
  const Time empty = best_delivery(0);
  const Bytes burst = size - rate.bytes_in(best_delivery(size) - empty);
  // Less than this is the error in the rate.
  return burst < size / 16 ? 0 : std::min(burst, size);
}

Time probe_combine(Bytes size) {
  const std::vector<float> left(size / sizeof(float), 1);
  std::vector<float> right = left;
  Time best = Time::max();
  for (int i = 0; i < tries(15); ++i) {
    best = std::min(best, time_of([&] {
                      PMPI_Reduce_local(left.data(), right.data(), to_count(std::ssize(left)),
                                        MPI_FLOAT, MPI_SUM);
                    }));
  }
  return best;
}

}  // namespace collbench
