// Asks the kernel over netlink, since running `tc -s` between rounds would disturb the ranks.
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "harness/testbed/lab/namespaces.hpp"
#include "harness/testbed/lab/network.hpp"
#include "harness/testbed/launch.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

// A socket stays in the network where it was made.
Descriptor connect_to_switch() {
  int number = -1;
  in_network_of(switch_host, [&] {
    number = checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), "open netlink");
  });
  return Descriptor{number};
}

void add_queue(nlmsghdr* message, SwitchCounters& counters) {
  auto* const queue = static_cast<tcmsg*>(NLMSG_DATA(message));
  if (message->nlmsg_type != RTM_NEWQDISC || queue->tcm_parent != TC_H_ROOT) {
    return;
  }
  auto left = static_cast<int>(TCA_PAYLOAD(message));
  for (rtattr* field = TCA_RTA(queue); RTA_OK(field, left); field = RTA_NEXT(field, left)) {
    if (field->rta_type == TCA_STATS) {
      tc_stats statistics{};
      std::memcpy(&statistics, RTA_DATA(field), sizeof statistics);
      if (TC_H_MAJ(queue->tcm_handle) >> 16U != uplink_queue_handle) {
        counters.sent += static_cast<Bytes>(statistics.bytes);
      }
      counters.dropped_packets += statistics.drops;
    }
  }
}

}  // namespace

SwitchCounters read_switch_counters() {
  static const Descriptor kernel = connect_to_switch();
  const struct {
    nlmsghdr header;
    tcmsg all_queues;
  } request{.header = {.nlmsg_len = sizeof request,
                       .nlmsg_type = RTM_GETQDISC,
                       .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP}};
  checked(send(kernel.number(), &request, sizeof request, 0), "ask for the switch's counters");

  SwitchCounters counters;
  alignas(nlmsghdr) char reply[32 * KiB];
  while (true) {
    long left = checked(TEMP_FAILURE_RETRY(recv(kernel.number(), reply, sizeof reply, 0)),
                        "read the switch's counters");
    for (auto* message = reinterpret_cast<nlmsghdr*>(reply); NLMSG_OK(message, left);
         message = NLMSG_NEXT(message, left)) {
      if (message->nlmsg_type == NLMSG_DONE) {
        return counters;
      }
      if (message->nlmsg_type == NLMSG_ERROR) {
        throw std::runtime_error("the kernel refused the switch's counters");
      }
      add_queue(message, counters);
    }
  }
}

std::optional<std::int64_t> switch_drops() {
  if (launched_source() != lab_source) {
    return std::nullopt;
  }
  return read_switch_counters().dropped_packets;
}

}  // namespace collbench
