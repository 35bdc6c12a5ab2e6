#include "collectives/runtime/probes.hpp"

#include <algorithm>
#include <memory>

#include "collectives/runtime/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

enum Tag { payload, end_of_turn, signal };

// A simulation has no noise, and pays for every message.
int tries(int on_real_hardware) {
  return time_is_simulated() ? 2 : on_real_hardware;
}

template <class Action>
Time time_of(Action action) {
  const Time start = now();
  action();
  return now() - start;
}

// Polls twice per nap, because a poll that fetches a message does not yet report it.
template <class Poll>
void nap_until(Poll is_done) {
  while (!is_done() && !is_done()) {
    sleep_for(1ms);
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
  for (;;) {
    MPI_Status status;
    check_mpi(PMPI_Recv(buffer.get(), largest_probe, MPI_BYTE, leader, MPI_ANY_TAG, ranks.handle(),
                        &status));
    if (status.MPI_TAG == end_of_turn) {
      return;
    }
    if (answers) {
      int size = 0;
      PMPI_Get_count(&status, MPI_BYTE, &size);
      send(ranks, leader, buffer.get(), size);
    }
  }
}

// The least-squares slope of bytes against time, for one piece at each of these times.
Rate rate_of(const std::vector<Time>& times, Bytes piece) {
  const auto count = static_cast<double>(times.size());
  double mean_us = 0;
  for (const Time time : times) {
    mean_us += to_us(time - times[0]) / count;
  }
  double covariance = 0;
  double variance = 1e-9;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double deviation = to_us(times[i] - times[0]) - mean_us;
    covariance += deviation * static_cast<double>(i);
    variance += deviation * deviation;
  }
  return Rate::of_mbit(covariance / variance * static_cast<double>(piece) * 8);
}

// When pieces were acknowledged while the link was full. The first window's are left out, since
// an idle link may pass a burst at once.
std::vector<Time> stream(const Communicator& ranks, const std::vector<Rank>& sinks, Bytes piece) {
  const std::vector<std::byte> data(piece);
  const std::size_t window = divide_up(4, std::ssize(sinks)) * sinks.size();
  const std::size_t least = std::max<std::size_t>(2 * window, 32);
  const std::size_t most = time_is_simulated() ? least : 256;
  std::vector<MPI_Request> requests(window);
  const auto refill = [&](std::size_t slot) {
    check_mpi(PMPI_Issend(data.data(), to_count(piece), MPI_BYTE, sinks[slot % sinks.size()],
                          payload, ranks.handle(), &requests[slot]));
  };
  for (std::size_t slot = 0; slot < window; ++slot) {
    refill(slot);
  }
  std::vector<Time> times;
  std::vector<int> slots(window);
  const auto is_enough = [&] {
    return times.size() >= window + most ||
           (times.size() >= window + least && times.back() - times[window] > 40ms);
  };
  while (!is_enough()) {
    int count = 0;
    check_mpi(PMPI_Waitsome(static_cast<int>(window), requests.data(), &count, slots.data(),
                            MPI_STATUSES_IGNORE));
    times.insert(times.end(), count, now());
    std::for_each_n(slots.begin(), count, refill);
  }
  check_mpi(PMPI_Waitall(static_cast<int>(window), requests.data(), MPI_STATUSES_IGNORE));
  times.erase(times.begin(), times.begin() + static_cast<std::ptrdiff_t>(window));
  return times;
}

}  // namespace

void await_message(const Communicator& ranks, Rank peer) {
  if (is_crowded()) {
    nap_until([&] {
      int found = 0;
      check_mpi(PMPI_Iprobe(peer, MPI_ANY_TAG, ranks.handle(), &found, MPI_STATUS_IGNORE));
      return found != 0;
    });
  }
}

void send_signal(const Communicator& ranks, Rank peer) {
  send(ranks, peer, nullptr, 0, signal);
}

void await_signal(const Communicator& ranks, Rank peer) {
  await_message(ranks, peer);
  receive(ranks, peer, nullptr, 0, signal);
}

void rest_until_all_arrive(const Communicator& ranks) {
  if (!is_crowded()) {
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
  std::int64_t word = 0;
  const auto ping = [&] { send(ranks, peer, &word, sizeof word); };
  const auto pong = [&] { receive(ranks, peer, &word, sizeof word); };
  SmallMessageCosts best{Time::max(), Time::max(), Time::max()};
  for (int i = 0; i < tries(60); ++i) {
    const Time sending = time_of(ping);
    best.send_overhead = std::min(best.send_overhead, sending);
    best.round_trip = std::min(best.round_trip, sending + time_of(pong));
  }
  for (int i = 0; i < tries(30); ++i) {
    ping();
    // The answer is then waiting, so receiving it costs nothing but the overhead.
    spin_until(now() + 3 * best.round_trip);
    best.receive_overhead = std::min(best.receive_overhead, time_of(pong));
  }
  return best;
}

Time probe_message(const Communicator& ranks, Rank peer, Bytes size) {
  std::vector<std::byte> data(size);
  std::vector<Time> trips(tries(size > 64 * KiB ? 7 : 41));
  for (Time& trip : trips) {
    trip = time_of([&] {
      send(ranks, peer, data.data(), size);
      receive(ranks, peer, data.data(), size);
    });
  }
  std::ranges::sort(trips);
  return trips[(trips.size() - 1) / 2] / 2;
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

Rate probe_link(const Communicator& ranks, const std::vector<Rank>& sinks) {
  // Where a piece takes less than this, the cost per message may hide the link's rate.
  constexpr Time long_enough = 100us;
  Rate best;
  for (Bytes piece = 8 * KiB; piece <= largest_probe; piece *= 8) {
    for (int i = 0; i < tries(3) - 1; ++i) {
      best = std::max(best, rate_of(stream(ranks, sinks, piece), piece));
    }
    if (best.time_for(piece) >= long_enough || (piece > 8 * KiB && time_is_simulated())) {
      break;
    }
  }
  return best;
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
