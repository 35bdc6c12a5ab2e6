#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/schedule/collective.hpp"
#include "harness/health/latency_check.hpp"
#include "harness/health/link_check.hpp"
#include "harness/results/launch.hpp"

namespace collbench {

struct TimedCollective {
  Collective collective;
  Bytes bytes = 0;
  // Nothing on one node, or if the network fits no tree.
  std::optional<double> bound_us;
  double native_us = 0;
  double ours_us = 0;
  std::string variant;
};

// What a check has learnt so far. It is the same on all ranks, but for `seconds`.
struct CheckReport {
  Launch launch;
  std::string source;
  std::string cluster;
  std::vector<int> node_of;
  Findings findings;
  // Each says what, and why not.
  std::vector<std::string> not_tested;
  // These three are empty until they are measured.
  Platform platform;
  std::vector<NodeRates> rates;
  PairMatrix one_way_us;
  std::vector<TimedCollective> collectives;
  int rounds = 0;
  double seconds = 0;
  bool is_complete = false;

  // Each once, in the order of the ranks.
  std::vector<std::string> hosts_of(const std::vector<Rank>& ranks) const;
  // "node5 (rank 5) receives at 47.6 Mbit/s, against 191 Mbit/s for similar ones".
  std::string describe(const Finding& finding) const;
};

std::string name_of(Fault fault);

std::string format_verdict(const CheckReport& report);
std::string format_check_file(const CheckReport& report);

}  // namespace collbench
