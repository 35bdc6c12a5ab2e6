#include "collectives/calibration/mpi_flow_probe.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "collectives/calibration/probes.hpp"
#include "collectives/calibration/streams.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Pieces spend this many message times in flight, so a link hardly waits for the next one.
constexpr int message_times_in_flight = 50;
// Outlasts the delays of a real scheduler, and still fits a short switch queue.
constexpr Time min_real_flight_time = 3ms;
// With less in flight, headers would take a share of the link that counts.
constexpr Bytes min_in_flight = 24 * KiB;

// The thread that reports a hang reads it too.
std::atomic<int> flow_rounds = 0;

// A real link shares itself out by the bytes in flight, and SimGrid's by the messages.
int pieces_in_flight(Bytes window, double times_the_lightest) {
  if (time_is_simulated()) {
    return static_cast<int>(std::clamp(std::lround(times_the_lightest), 1L, 64L));
  }
  return static_cast<int>(std::clamp(window / (6 * KiB), Bytes{1}, Bytes{4}));
}

}  // namespace

int flow_rounds_so_far() {
  return flow_rounds;
}

MpiFlowProbe::MpiFlowProbe(const Communicator& ranks, const Platform& platform, Effort effort,
                           Directions directions)
    : ranks_{ranks},
      effort_{effort},
      directions_{directions},
      min_flight_time_{time_is_simulated() ? 10us : min_real_flight_time} {
  const Topology topology{platform};
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    const RankSpeed& speed = platform[leaders_.emplace_back(topology.ranks_on(node).front())];
    const Time message = speed.send_overhead + 2 * speed.latency + speed.receive_overhead;
    // On shared cores, a message's time is mostly the scheduler's.
    if (!is_oversubscribed()) {
      min_flight_time_ = std::max(min_flight_time_, message_times_in_flight * message);
    }
  }
  rest_until_all_arrive(ranks_);
}

bool MpiFlowProbe::nodes_share_cores() const {
  return is_oversubscribed();
}

// The library connects two ranks at their first message, which can take longer than a round.
void MpiFlowProbe::open_connections(const Flows& flows) {
  bool any_is_new = false;
  for (const Flow& flow : flows) {
    if (connected_.insert(std::minmax(flow.from, flow.to)).second) {
      any_is_new = true;
      if (ranks_.rank() == leaders_[flow.from]) {
        send_signal(ranks_, leaders_[flow.to]);
      } else if (ranks_.rank() == leaders_[flow.to]) {
        await_signal(ranks_, leaders_[flow.from]);
      }
    }
  }
  if (any_is_new) {
    sum_over_ranks({0});
  }
}

// All ranks leave it together, which starts the next round. It takes 2 P messages, where an
// allreduce would cost a simulation P log P.
std::vector<double> MpiFlowProbe::sum_over_ranks(const std::vector<double>& mine) const {
  if (is_oversubscribed()) {
    rest_until_all_arrive(ranks_);
  }
  std::vector<double> sums(mine.size());
  const int count = to_count(std::ssize(mine));
  check_mpi(PMPI_Reduce(mine.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, 0, ranks_.handle()));
  check_mpi(PMPI_Bcast(sums.data(), count, MPI_DOUBLE, 0, ranks_.handle()));
  return sums;
}

std::vector<double> MpiFlowProbe::run(const Flows& flows) {
  if (flows.empty()) {
    return {};
  }
  ++flow_rounds;
  if (!time_is_simulated()) {
    open_connections(flows);
  }
  const double lightest = std::ranges::min(flows, {}, &Flow::expected_mbit).expected_mbit;
  double total = 0;
  for (const Flow& flow : flows) {
    total += flow.expected_mbit;
  }
  const Time flight_time = std::max(min_flight_time_, Rate::of_mbit(total).time_for(min_in_flight));

  std::vector<Stream> streams;
  std::vector<std::size_t> flow_of_stream;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    const auto [from, to, mbit] = flows[i];
    const bool sends = ranks_.rank() == leaders_[from];
    if (sends || ranks_.rank() == leaders_[to]) {
      const Bytes window = Rate::of_mbit(mbit).bytes_in(flight_time);
      const int pieces = pieces_in_flight(window, mbit / lightest);
      streams.push_back({leaders_[sends ? to : from], sends, pieces,
                         std::clamp(window / pieces, Bytes{1}, largest_probe)});
      flow_of_stream.push_back(i);
    }
  }
  const std::vector<double> sent = run_streams(ranks_, streams, flight_time, effort_);
  std::vector<double> mine(flows.size());
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    mine[flow_of_stream[stream]] = sent[stream];
  }
  return sum_over_ranks(mine);
}

}  // namespace collbench
