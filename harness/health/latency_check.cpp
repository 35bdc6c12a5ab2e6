#include "harness/health/latency_check.hpp"

#include <algorithm>

#include "collectives/calibration/probes.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "harness/health/outliers.hpp"
#include "harness/timing/statistics.hpp"

namespace collbench {
namespace {

constexpr Tolerance latency_tolerance{.alike = 1.15, .worse = 1.5};
constexpr int latency_retests = 2;
// Waiting for a shared core can add so much to every try.
constexpr double scheduler_delay_us = 1000;

// The best of several, of which the first also waits for the peer.
double best_one_way_us(const Communicator& ranks, Rank peer) {
  const auto send = [&] {
    check_mpi(PMPI_Send(nullptr, 0, MPI_BYTE, peer, payload_tag, ranks.handle()));
  };
  const auto receive = [&] {
    check_mpi(
        PMPI_Recv(nullptr, 0, MPI_BYTE, peer, payload_tag, ranks.handle(), MPI_STATUS_IGNORE));
  };
  const bool leads = ranks.rank() < peer;
  leads ? receive() : send();
  Time best = Time::max();
  for (int trip = 0; trip < (time_is_simulated() ? 1 : 12); ++trip) {
    const Time start = now();
    leads ? send() : receive();
    leads ? receive() : send();
    best = std::min(best, now() - start);
  }
  return leads ? to_us(best) / 2 : 0;
}

// In round r, node a meets node r - a. Returns the rows of all nodes, filled above the diagonal.
std::vector<float> measure_all_pairs(const Communicator& ranks, const Topology& tree) {
  const int nodes = tree.nodes();
  const int own = tree.node_of(ranks.rank());
  std::vector<float> row(tree.ranks_on(own).front() == ranks.rank() ? nodes : 0);
  for (int round = 0; round < std::ssize(row); ++round) {
    if (const int other = (round + nodes - own) % nodes; other != own) {
      row[other] = static_cast<float>(best_one_way_us(ranks, tree.ranks_on(other).front()));
    }
  }
  rest_until_all_arrive(ranks);
  // Only rank 0 gathers them, since an allgather would cost a simulation P squared messages.
  std::vector<int> counts(ranks.size());
  std::vector<int> offsets(ranks.size());
  for (int node = 0; node < nodes; ++node) {
    counts[tree.ranks_on(node).front()] = nodes;
    offsets[tree.ranks_on(node).front()] = node * nodes;
  }
  std::vector<float> rows(static_cast<std::size_t>(nodes) * nodes);
  check_mpi(PMPI_Gatherv(row.data(), counts[ranks.rank()], MPI_FLOAT, rows.data(), counts.data(),
                         offsets.data(), MPI_FLOAT, 0, ranks.handle()));
  return ranks.broadcast_list(std::move(rows));
}

// Each node's usual time to the others, as if all had the usual CPU.
template <class OneWay>
std::vector<double> usual_one_way_us(const Platform& platform, OneWay one_way_us) {
  const Topology tree{platform};
  std::vector<double> overheads_us;
  for (int node = 0; node < tree.nodes(); ++node) {
    const RankSpeed& speed = platform[tree.ranks_on(node).front()];
    overheads_us.push_back(to_us(speed.send_overhead + speed.receive_overhead));
  }
  const double usual_overhead_us = median(overheads_us);
  std::vector<double> usual;
  for (int node = 0; node < tree.nodes(); ++node) {
    std::vector<double> times;
    for (int other = 0; other < tree.nodes(); ++other) {
      if (other != node) {
        const double in_calls_us = (overheads_us[node] + overheads_us[other]) / 2;
        times.push_back(std::max(one_way_us(node, other) - in_calls_us, 0.0));
      }
    }
    // The lower of two, since one of them may lead to the slow node.
    std::ranges::sort(times);
    usual.push_back(times[(times.size() - 1) / 2] + usual_overhead_us);
  }
  return usual;
}

Findings judge_latencies(const PairMatrix& matrix, const Platform& platform,
                         const std::optional<Platform>& good_day) {
  const Topology tree{platform};
  const double noise_us = is_oversubscribed() ? scheduler_delay_us : 1e-3;
  const auto figure_of = [&](double time_us) { return Figures{1 / (time_us + noise_us)}; };
  const std::vector<double> measured =
      usual_one_way_us(platform, [&](int one, int other) { return matrix[one][other]; });
  std::vector<Figures> figures;
  std::ranges::transform(measured, std::back_inserter(figures), figure_of);
  std::vector<std::optional<Figures>> expected = find_outliers(figures, latency_tolerance);
  if (good_day) {
    const auto then = [&](int one, int other) {
      return to_us(good_day->message_time(tree.ranks_on(one)[0], tree.ranks_on(other)[0], 0));
    };
    std::ranges::transform(usual_one_way_us(*good_day, then), expected.begin(), figure_of);
  }
  Findings findings;
  for (int node = 0; node < tree.nodes(); ++node) {
    if (const std::optional<Figures>& like = expected[node];
        like && is_worse(figures[node], *like, latency_tolerance)) {
      findings.push_back({Fault::latency, tree.ranks_on(node), measured[node],
                          1 / like->front() - noise_us, "us", "reaches the other nodes in",
                          good_day.has_value()});
    }
  }
  return findings;
}

}  // namespace

LatencyCheck check_latencies(const Communicator& ranks, const Platform& platform,
                             const std::optional<Platform>& good_day) {
  const Topology tree{platform};
  const int nodes = tree.nodes();
  const int retests = time_is_simulated() ? 0 : latency_retests;
  LatencyCheck check{PairMatrix(nodes, std::vector<double>(nodes))};
  for (int pass = 0; pass == 0 || (pass <= retests && !check.findings.empty()); ++pass) {
    const std::vector<float> rows = measure_all_pairs(ranks, tree);
    check.rounds += nodes;
    for (int one = 0; one < nodes; ++one) {
      for (int other = one + 1; other < nodes; ++other) {
        const double fresh = rows[static_cast<std::size_t>(one) * nodes + other];
        double& best = check.one_way_us[one][other];
        check.one_way_us[other][one] = best = pass == 0 ? fresh : std::min(best, fresh);
      }
    }
    check.findings = judge_latencies(check.one_way_us, platform, good_day);
  }
  return check;
}

}  // namespace collbench
