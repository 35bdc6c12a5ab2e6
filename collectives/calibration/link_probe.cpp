#include "collectives/calibration/link_probe.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/calibration/probes.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr int window = 4;

struct Interval {
  Time begin;
  Time end;
};

// Keeps a window of pieces in flight, and sends the next when one has been taken.
class PairStream {
 public:
  PairStream(const Communicator& ranks, Rank peer, Bytes piece)
      : ranks_{ranks}, peer_{peer}, piece_(piece), requests_(window), sent_at_(window) {}

  // Only stretches with a full window count.
  // The best of them may have gained a burst after a stall, and the worse ones had the stalls.
  Rate rate() {
    const bool is_noisy = !time_is_simulated();
    if (is_noisy) {
      // Opens the connections.
      fill();
      drain();
    }
    fill();
    // Uses up the burst that an idle link allows.
    flow(window, 0s);
    std::vector<Interval> stretches(is_noisy ? 4 : 1);
    std::ranges::generate(stretches, [&] { return flow(32, is_noisy ? 20ms : 0ms); });
    drain();
    std::vector<Rate> rates;
    for (const Interval stretch : stretches) {
      rates.push_back(rate_during(stretch));
    }
    std::ranges::sort(rates, std::greater{});
    return rates[is_noisy ? 1 : 0];
  }

 private:
  void send_piece(int slot) {
    sent_at_[slot] = now();
    check_mpi(PMPI_Issend(piece_.data(), to_count(std::ssize(piece_)), MPI_BYTE, peer_, payload_tag,
                          ranks_.handle(), &requests_[slot]));
  }

  // Returns the slot that has come free.
  int await_piece() {
    int slot = 0;
    check_mpi(PMPI_Waitany(window, requests_.data(), &slot, MPI_STATUS_IGNORE));
    flights_.push_back({sent_at_[slot], now()});
    return slot;
  }

  void fill() {
    for (int slot = 0; slot < window; ++slot) {
      send_piece(slot);
    }
  }

  void drain() {
    for (int left = window; left > 0; --left) {
      await_piece();
    }
  }

  Interval flow(int min_pieces, Time min_time) {
    constexpr int max_pieces = 256;
    const Time start = now();
    for (int sent = 0; sent < min_pieces || (sent < max_pieces && now() - start < min_time);
         ++sent) {
      send_piece(await_piece());
    }
    return {start, now()};
  }

  // Each piece counts by the share of its flight that falls within the stretch.
  Rate rate_during(Interval stretch) const {
    double pieces = 0;
    for (const auto [sent, taken] : flights_) {
      const Time within = std::min(taken, stretch.end) - std::max(sent, stretch.begin);
      pieces += within > 0s ? to_us(within) / to_us(taken - sent) : 0;
    }
    return Rate::of(std::llround(pieces * static_cast<double>(piece_.size())),
                    stretch.end - stretch.begin);
  }

  const Communicator& ranks_;
  Rank peer_;
  std::vector<std::byte> piece_;
  std::vector<MPI_Request> requests_;
  std::vector<Time> sent_at_;
  std::vector<Interval> flights_;
};

}  // namespace

Rate probe_link(const Communicator& ranks, Rank peer) {
  // Where a piece takes less than this, the cost per message may hide the link's rate.
  constexpr Time long_enough = 100us;
  Rate best;
  for (Bytes piece = 8 * KiB; piece <= largest_probe; piece *= 8) {
    best = std::max(best, PairStream{ranks, peer, piece}.rate());
    if (best.time_for(piece) >= long_enough || (piece > 8 * KiB && time_is_simulated())) {
      break;
    }
  }
  return best;
}

}  // namespace collbench
