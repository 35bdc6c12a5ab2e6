#include <algorithm>
#include <cstdlib>

#include "experiments.hpp"

namespace application {
namespace {

// Of a line's rate, what TCP carries in full Ethernet frames.
constexpr double payload_share = 1448.0 / 1514;
constexpr double slowdown = 8;
constexpr double near_bound = 1.25;
constexpr int default_calls = 30;
// A call is judged together with its followers, as one alone may be lucky or stalled.
constexpr int window_calls = 5;

void set_link_rate(int node, double mbit) {
  const std::string command = fmt::format("\"$COLLBENCH_SET_LINK_RATE\" {} {}", node, mbit);
  if (max_over_ranks(world_rank() == 0 && std::system(command.c_str()) != 0 ? 1 : 0) > 0) {
    throw std::invalid_argument(fmt::format("could not set the rate of node {}", node));
  }
}

// Counted from 1. 0 if there is none.
int first_call_near_bound(const std::vector<double>& ratios) {
  for (auto call = ratios.begin(); ratios.end() - call >= window_calls; ++call) {
    if (*call <= near_bound && median({call, call + window_calls}) <= near_bound) {
      return static_cast<int>(call - ratios.begin()) + 1;
    }
  }
  return 0;
}

void run_phase(const CommandLine& line, const std::string& phase, double node_mbit,
               Exchange& exchange) {
  set_link_rate(line.node, node_mbit);
  // Every node must send and receive the whole vector.
  const double bound_us = 8.0 * static_cast<double>(line.sizes.front()) /
                          (payload_share * std::min(node_mbit, line.slowest_mbit));
  const Stopwatch stopwatch;
  std::vector<double> ratios;
  for (int call = 1; call <= (line.iterations > 0 ? line.iterations : default_calls); ++call) {
    const double took = stopwatch.time(exchange, EntryPoint::preload);
    ratios.push_back(took / bound_us);
    print_once("{:<10} {:>5} {:>12.0f} {:>10.0f} {:>8.2f}\n", phase, call, took, bound_us,
               ratios.back());
  }
  const auto few = std::min<std::ptrdiff_t>(window_calls, std::ssize(ratios));
  const int first = first_call_near_bound(ratios);
  print_once(
      "{}: first calls {:.2f}x the bound, last calls {:.2f}x, within {}x from call {}; "
      "longest call {:.2f} s\n",
      phase, median({ratios.begin(), ratios.begin() + few}),
      median({ratios.end() - few, ratios.end()}), near_bound,
      first > 0 ? std::to_string(first) : "none", std::ranges::max(ratios) * bound_us / 1e6);
}

}  // namespace

void adapt(const CommandLine& line) {
  if (std::getenv("COLLBENCH_SET_LINK_RATE") == nullptr) {
    throw std::invalid_argument("adapt changes a link's rate, so it needs `collbench lab`");
  }
  Exchange exchange{"allreduce", line.sizes.front(), MPI_COMM_WORLD};
  print_once("{:<10} {:>5} {:>12} {:>10} {:>8}\n", "phase", "call", "MPI_us", "bound_us", "ratio");
  run_phase(line, "before", line.node_mbit, exchange);
  run_phase(line, "dropped", line.node_mbit / slowdown, exchange);
  run_phase(line, "recovered", line.node_mbit, exchange);
}

}  // namespace application
