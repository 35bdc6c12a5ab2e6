#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "benchmarks/calibrate/options.hpp"
#include "benchmarks/common/table.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "harness/results/launch.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

// P^2 measurements of about 0.1 s each take half an hour here.
constexpr int max_ranks_for_all_pairs = 128;

std::vector<std::string> ranks_and_hosts(const std::vector<Rank>& members,
                                         const std::vector<std::string>& hosts) {
  return {first_few(members), first_few(distinct_hosts(members, hosts), ",")};
}

template <class Value>
Value median_of(const Platform& platform, std::vector<Rank> ranks, Value RankSpeed::*field) {
  std::ranges::sort(ranks, {}, [&](Rank rank) { return platform[rank].*field; });
  return platform[ranks[ranks.size() / 2]].*field;
}

std::string format_classes(const Platform& platform, const std::vector<std::string>& hosts) {
  Table table{{"class", "count", "link", "send", "receive", "gap", "latency", "one way", "combine",
               "ranks", "hosts"}};
  int number = 0;
  for (const std::vector<Rank>& members : speed_classes(platform)) {
    const std::vector<std::string> names = ranks_and_hosts(members, hosts);
    const auto typical = [&](auto field) { return median_of(platform, members, field); };
    const Time latency = typical(&RankSpeed::latency);
    const Time one_way =
        typical(&RankSpeed::send_overhead) + 2 * latency + typical(&RankSpeed::receive_overhead);
    table.add({std::to_string(++number), std::to_string(members.size()),
               fmt::format("{:.1f} Mbit/s", typical(&RankSpeed::link).mbit()),
               format_time(typical(&RankSpeed::send_overhead)),
               format_time(typical(&RankSpeed::receive_overhead)),
               format_time(typical(&RankSpeed::gap)),
               // Over TCP, the calls at the two ends can take all of a message's time.
               latency > Time::zero() ? format_time(latency) : "in the calls", format_time(one_way),
               fmt::format("{:.3g} GB/s", typical(&RankSpeed::combine).mbit() / 8000), names[0],
               names[1]});
  }
  return fmt::format("Speed classes, fastest first (ranks: {}, nodes: {}, {})\n{}",
                     platform.ranks(), platform.nodes(), platform.node_kind, table.text());
}

std::string format_racks(const Platform& platform, const std::vector<std::string>& hosts) {
  const std::string doubt =
      platform.fits_a_tree
          ? ""
          : "The measurements fit no tree of links: traffic was held up in a way that no link "
            "explains, so the links give no bound\n";
  if (platform.racks.empty()) {
    return platform.nodes() > 1 && platform.fits_a_tree
               ? "One switch: no uplink was seen to limit traffic\n"
               : doubt;
  }
  std::map<int, std::vector<Rank>> members;
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    members[platform[rank].rack].push_back(rank);
  }
  const auto name_of_switch = [](int rack) {
    return rack == no_rack ? "top" : std::to_string(rack);
  };
  Table table{{"rack", "uplink", "to", "ranks", "hosts"}};
  for (int rack = 0; rack < std::ssize(platform.racks); ++rack) {
    const std::vector<std::string> names = ranks_and_hosts(members[rack], hosts);
    table.add({name_of_switch(rack),
               fmt::format("{:.1f} Mbit/s", platform.racks[rack].uplink.mbit()),
               name_of_switch(platform.racks[rack].parent), names[0], names[1]});
  }
  if (members.contains(no_rack)) {
    const std::vector<std::string> names = ranks_and_hosts(members[no_rack], hosts);
    table.add({name_of_switch(no_rack), "", "", names[0], names[1]});
  }
  return "Racks\n" + table.text() + doubt;
}

std::string format_protocol(const char* where, const Protocol& protocol) {
  const char* const progress[2][2] = {
      {"is independent", "needs the receiver inside MPI"},
      {"needs the sender inside MPI", "needs both ends inside MPI"}};
  return fmt::format("{}: eager up to {} bytes; progress {}\n", where, protocol.eager_limit,
                     progress[protocol.needs_sender ? 1 : 0][protocol.needs_receiver ? 1 : 0]);
}

std::string format_protocols(const Platform& platform) {
  if (platform.ranks() == 1) {
    return "One rank sends nothing: only the combine rate is measured, and the rest is nominal\n";
  }
  std::string text;
  if (platform.nodes() < platform.ranks()) {
    text += format_protocol("Within a node", platform.node_protocol);
  }
  if (platform.nodes() > 1) {
    text += format_protocol("Between nodes", platform.network_protocol);
  }
  if (platform.port_queue) {
    text += fmt::format("Packets are lost when more than about {} converge on a port\n",
                        format_bytes(*platform.port_queue));
  }
  return text;
}

}  // namespace

int execute(const CalibrateOptions& options) {
  const Communicator ranks = Communicator::duplicate(MPI_COMM_WORLD);
  if (options.all_pairs && ranks.size() > max_ranks_for_all_pairs) {
    throw InputError(fmt::format("--all-pairs takes at most {} ranks, not {}",
                                 max_ranks_for_all_pairs, ranks.size()));
  }
  ranks.on_first_rank([&] { check_outputs({options.output}, options.force); });
  Platform platform =
      calibrate(ranks, find_placement(ranks), options.quick ? Effort::quick : Effort::full);
  if (options.all_pairs) {
    platform.pairs = measure_pairs(ranks, platform);
  }
  const Launch launch = describe_launch(ranks, {});
  ranks.on_first_rank([&] {
    fmt::print("{}{}{}", format_classes(platform, launch.hosts),
               format_racks(platform, launch.hosts), format_protocols(platform));
    if (!options.output.empty()) {
      replace_file(options.output, format_platform(platform));
    }
  });
  return 0;
}

}  // namespace collbench
