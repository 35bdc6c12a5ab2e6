#include "collectives/calibration/streams.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// Apart from the tags of the other probes.
constexpr int stream_tag = 32;

// In flight times. The lead-in uses up the burst that an idle link allows, and with the lead-out it
// covers the ranks' different starts.
struct Phases {
  int lead_in;
  int stretch;
  int stretches;
  int lead_out;
};
constexpr Phases real_phases{3, 4, 3, 1};
constexpr Phases quick_phases{2, 1, 3, 1};
constexpr Phases simulated_phases{1, 2, 1, 1};

// Room for one piece in flight.
struct Slot {
  std::size_t stream;
  std::unique_ptr<std::byte[]> buffer;
  Time posted{};
};

struct Flight {
  std::size_t stream;
  Time sent;
  Time taken;
};

// A piece that has been taken is followed by the next until `end`, and then by an empty message.
std::vector<Flight> exchange_until(Time end, const Communicator& ranks,
                                   const std::vector<Stream>& streams) {
  std::vector<Slot> slots;
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    for (int piece = 0; piece < streams[stream].pieces; ++piece) {
      slots.push_back({stream, std::make_unique<std::byte[]>(streams[stream].piece_size)});
    }
  }
  std::vector<MPI_Request> requests(slots.size(), MPI_REQUEST_NULL);
  const auto post = [&](std::size_t index) {
    Slot& slot = slots[index];
    const Stream& stream = streams[slot.stream];
    const int size = to_count(stream.piece_size);
    slot.posted = now();
    check_mpi(stream.sends ? PMPI_Issend(slot.buffer.get(), slot.posted < end ? size : 0, MPI_BYTE,
                                         stream.peer, stream_tag, ranks.handle(), &requests[index])
                           : PMPI_Irecv(slot.buffer.get(), size, MPI_BYTE, stream.peer, stream_tag,
                                        ranks.handle(), &requests[index]));
  };
  for (std::size_t index = 0; index < slots.size(); ++index) {
    post(index);
  }
  std::vector<Flight> flights;
  for (std::size_t open = slots.size(); open > 0;) {
    int index = 0;
    MPI_Status status;
    check_mpi(PMPI_Waitany(to_count(std::ssize(requests)), requests.data(), &index, &status));
    const Slot& slot = slots[index];
    int received = 0;
    if (!streams[slot.stream].sends) {
      check_mpi(PMPI_Get_count(&status, MPI_BYTE, &received));
    }
    const bool has_sent = streams[slot.stream].sends && slot.posted < end;
    if (has_sent) {
      flights.push_back({slot.stream, slot.posted, now()});
    }
    if (has_sent || received > 0) {
      post(index);
    } else {
      --open;
    }
  }
  return flights;
}

// Each piece counts by the share of its flight that falls within the stretch.
std::vector<double> mbit_during(Time begin, Time end, const std::vector<Flight>& flights,
                                const std::vector<Stream>& streams) {
  std::vector<double> mbit(streams.size());
  for (const auto [stream, sent, taken] : flights) {
    const Time within = std::min(taken, end) - std::max(sent, begin);
    if (within > Time::zero()) {
      const double bits = 8 * static_cast<double>(streams[stream].piece_size);
      mbit[stream] += bits * to_us(within) / to_us(taken - sent) / to_us(end - begin);
    }
  }
  return mbit;
}

}  // namespace

std::vector<double> run_streams(const Communicator& ranks, const std::vector<Stream>& streams,
                                Time flight_time, Effort effort) {
  const Phases phases = time_is_simulated()       ? simulated_phases
                        : effort == Effort::quick ? quick_phases
                                                  : real_phases;
  const Time first = now() + phases.lead_in * flight_time;
  const Time stretch = phases.stretch * flight_time;
  const std::vector<Flight> flights = exchange_until(
      first + phases.stretches * stretch + phases.lead_out * flight_time, ranks, streams);
  std::vector<std::vector<double>> stretches;
  for (int i = 0; i < phases.stretches; ++i) {
    stretches.push_back(
        mbit_during(first + i * stretch, first + (i + 1) * stretch, flights, streams));
  }
  // The worst stretch may have had a stall, and the best the burst that follows one.
  std::ranges::sort(stretches, {}, [](const std::vector<double>& mbit) {
    return std::accumulate(mbit.begin(), mbit.end(), 0.0);
  });
  return stretches[stretches.size() / 2];
}

}  // namespace collbench
