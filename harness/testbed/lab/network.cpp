#include "harness/testbed/lab/network.hpp"

#include <fmt/core.h>
#include <sys/mount.h>

#include <set>

#include "collectives/base/errors.hpp"
#include "harness/testbed/lab/namespaces.hpp"
#include "harness/testbed/process.hpp"
#include "harness/testbed/testbed.hpp"

namespace collbench {
namespace {

constexpr const char* subnet = "10.77.0.0/24";
constexpr int switch_number = 253;
// Deep enough that a sender never drops its own packets.
constexpr Bytes node_queue = 8 * MiB;
// TCP hands the device bursts of up to 64 KiB, which would not fit the token bucket.
constexpr Bytes largest_tcp_burst = 8000;
constexpr const char* rate_command_variable = "COLLBENCH_SET_LINK_RATE";

std::string address(int node) {
  return fmt::format("10.77.0.{}", node + 1);
}

std::string hardware_address(int node) {
  return fmt::format("02:77:00:00:00:{:02x}", node + 1);
}

// Either may be a number, or a shell's variable.
std::string token_bucket(const auto& mbit, const auto& queue) {
  return fmt::format("root tbf rate {}mbit burst {} limit {}", mbit, lab_burst, queue);
}

// Permanent, because all namespaces share one table of learnt neighbours, which by default
// overflows at 32 nodes.
std::string neighbour_entries(int nodes, const std::string& device) {
  std::string commands;
  for (int node = 0; node < nodes; ++node) {
    commands += fmt::format("neighbour add {} lladdr {} dev {} nud permanent\n", address(node),
                            hardware_address(node), device);
  }
  return commands;
}

std::set<int> racks_with_nodes(const Cluster& cluster) {
  const auto listed = std::min<std::ptrdiff_t>(cluster.nodes(), std::ssize(cluster.rack));
  return {cluster.rack.begin(), cluster.rack.begin() + listed};
}

void build_switches(const Cluster& cluster) {
  std::string links = fmt::format(
      "link set lo up\n"
      "link add br0 address {} type bridge\n"
      "address add {}/24 dev br0\n"
      "link set br0 up\n",
      hardware_address(switch_number), address(switch_number));
  std::string queues;
  for (const int rack : racks_with_nodes(cluster)) {
    links += fmt::format(
        "link add rack{0} type bridge\n"
        "link set rack{0} up\n"
        "link add up{0} type veth peer name down{0}\n"
        "link set up{0} master rack{0} up\n"
        "link set down{0} master br0 up\n",
        rack);
    for (const char* end : {"up", "down"}) {
      queues += fmt::format("qdisc add dev {}{} handle {}: {}\n", end, rack, uplink_queue_handle,
                            token_bucket(cluster.uplink_mbit_of(rack), cluster.deepest_queue()));
    }
  }
  for (int node = 0; node < cluster.nodes(); ++node) {
    links += fmt::format(
        "link add port{0} type veth peer name eth0 address {1} netns {2}\n"
        "link set port{0} master {3} up\n",
        node, hardware_address(node), network_namespace_of(node_host(node)),
        cluster.rack.empty() ? "br0" : fmt::format("rack{}", cluster.rack_of(node)));
    queues += fmt::format("qdisc add dev port{} {}\n", node,
                          token_bucket(cluster.receive_mbit_of(node), cluster.port_queue_of(node)));
  }
  run_tool({"ip", "-batch", "-"}, links + neighbour_entries(cluster.nodes(), "br0"));
  run_tool({"tc", "-batch", "-"}, queues);
}

void configure_node(const Cluster& cluster, int node) {
  // CUBIC is named so that results do not depend on the machine's default.
  const std::string link = fmt::format(
      "link set lo up\n"
      "address add {}/24 dev eth0\n"
      "link set eth0 gso_max_size {} up\n"
      "route replace {} dev eth0 congctl cubic\n",
      address(node), largest_tcp_burst, subnet);
  run_tool({"ip", "-batch", "-"}, link + neighbour_entries(cluster.nodes(), "eth0"));
  run_tool(
      {"tc", "-batch", "-"},
      fmt::format("qdisc add dev eth0 {}\n", token_bucket(cluster.link_mbit_of(node), node_queue)));
}

void name_hosts(int nodes) {
  std::string hosts =
      fmt::format("127.0.0.1 localhost\n{} {}\n", address(switch_number), switch_host);
  for (int node = 0; node < nodes; ++node) {
    hosts += fmt::format("{} {}\n", address(node), node_host(node));
  }
  const std::string path = lab_folder + "/hosts";
  write_file(path, hosts);
  checked(mount(path.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr), "replace /etc/hosts");
}

// A command, so that programs in any language can call it.
void install_rate_command(const Cluster& cluster) {
  constexpr const char* script = R"(#!/bin/sh
if [ $# -ne 2 ] || [ ! -e "{folder}/node$1.net" ]; then
  echo "give the number of a node of this lab and its new rate in Mbit/s" >&2
  exit 2
fi
PATH=$PATH:/usr/sbin:/sbin
queue=$(echo {queues} | cut -d ' ' -f $(($1 + 1)))
nsenter --net="{folder}/node$1.net" tc qdisc change dev eth0 {outgoing} &&
  nsenter --net="{folder}/switch.net" tc qdisc change dev "port$1" {incoming}
)";
  std::string queues;
  for (int node = 0; node < cluster.nodes(); ++node) {
    queues += fmt::format("{} ", cluster.port_queue_of(node));
  }
  const std::string path = lab_folder + "/set-link-rate";
  write_file(path,
             fmt::format(script, fmt::arg("folder", lab_folder),
                         fmt::arg("outgoing", token_bucket("\"$2\"", node_queue)),
                         fmt::arg("queues", queues),
                         fmt::arg("incoming", token_bucket("\"$2\"", "$queue"))),
             0755);
  set_variable(rate_command_variable, path);
}

void install_uplink_rate_command(Bytes port_queue) {
  constexpr const char* script = R"(#!/bin/sh
PATH=$PATH:/usr/sbin:/sbin
on_switch() {{ nsenter --net="{folder}/switch.net" "$@"; }}
if [ $# -ne 2 ] || ! on_switch ip link show dev "up$1" >/dev/null 2>&1; then
  echo "give the number of a rack of this lab and its uplink's new rate in Mbit/s" >&2
  exit 2
fi
on_switch tc qdisc change dev "up$1" {bucket} && on_switch tc qdisc change dev "down$1" {bucket}
)";
  const std::string path = lab_folder + "/set-uplink-rate";
  write_file(path,
             fmt::format(script, fmt::arg("folder", lab_folder),
                         fmt::arg("bucket", token_bucket("\"$2\"", port_queue))),
             0755);
  set_variable("COLLBENCH_SET_UPLINK_RATE", path);
}

}  // namespace

std::string node_host(int node) {
  return fmt::format("node{}", node);
}

void build_network(const Cluster& cluster) {
  become_host(switch_host);
  for (int node = 0; node < cluster.nodes(); ++node) {
    add_host(node_host(node));
  }
  build_switches(cluster);
  for (int node = 0; node < cluster.nodes(); ++node) {
    in_network_of(node_host(node), [&] { configure_node(cluster, node); });
  }
  name_hosts(cluster.nodes());
  install_rate_command(cluster);
  install_uplink_rate_command(cluster.deepest_queue());
}

void set_link_rate(int node, double mbit) {
  const std::string command = variable(rate_command_variable);
  if (command.empty()) {
    throw InputError("a link's rate can be changed only under `collbench lab`");
  }
  try {
    run_tool({command, std::to_string(node), fmt::format("{:f}", mbit)});
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot set node {} to {} Mbit/s: {}", node, mbit, error.what()));
  }
}

}  // namespace collbench
