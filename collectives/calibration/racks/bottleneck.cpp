#include "collectives/calibration/racks/bottleneck.hpp"

#include <algorithm>

#include "collectives/calibration/racks/loads.hpp"

namespace collbench {
namespace {

// A flow with more than this share of its expected rate is taken to pass no bottleneck.
constexpr double unhindered_share = 0.9;

// The slow flows, if they are also held up alone. Else all, if they fall short together.
Flows held_up_part(FlowProbe& probe, const Flows& flows) {
  const std::vector<double> mbit = probe.run(flows);
  Flows slow;
  double slow_mbit = 0;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (mbit[i] < unhindered_share * flows[i].expected_mbit) {
      slow.push_back(flows[i]);
      slow_mbit += mbit[i];
    }
  }
  if (slow.size() < flows.size() && slow_mbit < held_up_share * expected_total(slow)) {
    if (Flows part = held_up_part(probe, slow); !part.empty()) {
      return part;
    }
  }
  return sum_of(mbit) < held_up_share * expected_total(flows) ? flows : Flows{};
}

Flows held_up_half(FlowProbe& probe, const Flows& flows) {
  const auto middle = flows.begin() + std::ssize(flows) / 2;
  const Flows first = held_up_part(probe, {flows.begin(), middle});
  return first.empty() ? held_up_part(probe, {middle, flows.end()}) : first;
}

}  // namespace

bool is_held_up(FlowProbe& probe, const Flows& flows, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    if (sum_of(probe.run(flows)) >= held_up_share * expected_total(flows)) {
      return false;
    }
  }
  return true;
}

Flows find_bottleneck(FlowProbe& probe, const Flows& flows) {
  Flows held = held_up_part(probe, flows);
  while (held.size() > 2) {
    const Flows half = held_up_half(probe, held);
    if (half.empty()) {
      break;
    }
    held = half;
  }
  for (const Flow& spared : Flows{held}) {
    Flows others = held;
    std::erase_if(
        others, [&](const Flow& flow) { return flow.from == spared.from && flow.to == spared.to; });
    if (!others.empty() && others.size() < held.size()) {
      const Flows part = held_up_part(probe, others);
      held = part.empty() ? held : part;
    }
  }
  return !held.empty() && is_held_up(probe, held, 1) ? held : Flows{};
}

}  // namespace collbench
