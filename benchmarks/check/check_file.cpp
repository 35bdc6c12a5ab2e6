// A check as JSON.

#include <cmath>
#include <nlohmann/json.hpp>

#include "benchmarks/check/check_report.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

using nlohmann::ordered_json;

double to_thousandths(double value) {
  return std::round(value * 1000) / 1000;
}

ordered_json findings_as_json(const CheckReport& report) {
  ordered_json list = ordered_json::array();
  for (const Finding& finding : report.findings) {
    list.push_back({{"what", name_of(finding.what)},
                    {"ranks", finding.ranks},
                    {"measured", to_thousandths(finding.measured)},
                    {"expected", to_thousandths(finding.expected)},
                    {"unit", finding.unit},
                    {"hosts", report.hosts_of(finding.ranks)},
                    {"text", report.describe(finding)}});
  }
  return list;
}

ordered_json nodes_as_json(const CheckReport& report) {
  ordered_json nodes = ordered_json::array();
  for (Rank rank = 0; rank < std::ssize(report.node_of); ++rank) {
    const int node = report.node_of[rank];
    if (node == std::ssize(nodes)) {
      nodes.push_back({{"host", report.launch.hosts[rank]}});
      if (!report.rates.empty()) {
        nodes[node]["send_mbit_s"] = to_thousandths(report.rates[node].send_mbit);
        nodes[node]["receive_mbit_s"] = to_thousandths(report.rates[node].receive_mbit);
      }
      if (!report.platform.racks.empty()) {
        nodes[node]["rack"] = report.platform[rank].rack;
      }
    }
    nodes[node]["ranks"].push_back(rank);
  }
  return nodes;
}

// Measuring each pair alone would take rounds in proportion to the square of the nodes.
PairMatrix rates_along_routes(const std::vector<NodeRates>& rates, const Topology& tree) {
  PairMatrix matrix(rates.size(), std::vector<double>(rates.size()));
  for (int from = 0; from < std::ssize(rates); ++from) {
    for (int to = 0; to < std::ssize(rates); ++to) {
      double& mbit = matrix[from][to];
      mbit = from == to ? 0 : std::min(rates[from].send_mbit, rates[to].receive_mbit);
      tree.each_port(from, to, [&](PortId port) {
        if (tree.is_uplink(link_of_port(port))) {
          mbit = std::min(mbit, tree.rate_of_port(port).mbit());
        }
      });
    }
  }
  return matrix;
}

PairMatrix rounded_matrix(PairMatrix matrix) {
  for (std::vector<double>& row : matrix) {
    std::ranges::transform(row, row.begin(), to_thousandths);
  }
  return matrix;
}

ordered_json collectives_as_json(const CheckReport& report) {
  ordered_json list = ordered_json::array();
  for (const TimedCollective& timed : report.collectives) {
    list.push_back({{"collective", name_of(timed.collective)},
                    {"bytes", timed.bytes},
                    {"bound_us", timed.bound_us ? ordered_json(*timed.bound_us) : ordered_json()},
                    {"native_us", timed.native_us},
                    {"auto_us", timed.ours_us},
                    {"variant", timed.variant}});
  }
  return list;
}

}  // namespace

std::string format_check_file(const CheckReport& report) {
  const PairMatrix pair_mbit = report.rates.empty()
                                   ? PairMatrix{}
                                   : rates_along_routes(report.rates, Topology{report.platform});
  const ordered_json fields{{"format", "collbench-check"},
                            {"format_version", 1},
                            {"completed", report.is_complete},
                            {"findings", findings_as_json(report)},
                            {"not_tested", report.not_tested},
                            {"collectives", collectives_as_json(report)},
                            {"command", report.launch.command},
                            {"started", report.launch.started},
                            {"mpi_version", report.launch.mpi_version},
                            {"source", report.source},
                            {"cluster", report.cluster},
                            {"seconds", to_thousandths(report.seconds)},
                            {"rounds", report.rounds},
                            {"nodes", nodes_as_json(report)},
                            {"pair_one_way_us", rounded_matrix(report.one_way_us)},
                            {"pair_mbit_s", rounded_matrix(pair_mbit)}};
  // A line for each field, since a matrix would otherwise take one for each number.
  std::string text;
  for (const auto& field : fields.items()) {
    text += (text.empty() ? "{\n \"" : ",\n \"") + field.key() +
            "\": " + field.value().dump(-1, ' ', false, ordered_json::error_handler_t::replace);
  }
  return text + "\n}\n";
}

}  // namespace collbench
