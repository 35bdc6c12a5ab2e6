#include "collectives/calibration/racks/side_survey.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "collectives/calibration/racks/loads.hpp"

namespace collbench {
namespace {

// A light flow expects this part of what the flow beside it does.
constexpr double light_share = 1.0 / 16;
// It stays on this side if it gets this many times its share of the full link.
constexpr double standing_out = 2;
// A known link that is this full may be what holds it back.
constexpr double full_share = 0.92;
constexpr int max_spoilt_rounds = 6;

}  // namespace

SideSurvey::SideSurvey(FlowProbe& probe, const Topology& tree, Flows filling)
    : probe_{probe}, tree_{tree}, filling_{std::move(filling)} {
  std::ranges::stable_sort(filling_, std::greater{}, &Flow::expected_mbit);
  std::set<int> ends;
  for (const Flow& flow : filling_) {
    ends.insert({flow.from, flow.to});
  }
  for (int node = 0; node < tree.nodes(); ++node) {
    if (!ends.contains(node)) {
      untested_.push_back(node);
    }
  }
  // Once the nodes that stand out are gone, they leave the senders something to spare.
  sort_out(untested_.size());
  sort_out(untested_.size());
}

std::vector<SideSurvey::Side> SideSurvey::test(const Nodes& nodes) {
  Flows flows = filling_;
  // Senders take the light flows in proportion to their rates, and so all keep some to spare.
  std::vector<double> turns(filling_.size());
  for (const int node : nodes) {
    const auto next = std::ranges::min_element(turns);
    const Flow& beside = filling_[next - turns.begin()];
    *next += 1 / beside.expected_mbit;
    double mbit = light_share * filling_.front().expected_mbit;
    tree_.each_port(beside.from, node, [&](PortId port) {
      mbit = std::min(mbit, tree_.rate_of_port(port).mbit() / (4 * standing_out));
    });
    flows.push_back({beside.from, node, mbit});
  }
  const std::vector<double> mbit = probe_.run(flows);
  const std::vector<double> loads = port_loads(tree_, flows, mbit);
  double share = 0;
  double crossing_mbit = 0;
  for (std::size_t i = 0; i < filling_.size(); ++i) {
    share = std::max(share, mbit[i] / flows[i].expected_mbit);
    crossing_mbit += mbit[i];
  }
  std::vector<Side> sides;
  for (std::size_t i = filling_.size(); i < flows.size(); ++i) {
    bool has_room = true;
    tree_.each_port(flows[i].from, flows[i].to, [&](PortId port) {
      has_room &= loads[port] < full_share * tree_.rate_of_port(port).mbit();
    });
    const bool stands_out = mbit[i] > standing_out * share * flows[i].expected_mbit;
    crossing_mbit += stands_out ? 0 : mbit[i];
    sides.push_back(stands_out ? Side::near : has_room ? Side::far : Side::unclear);
  }
  // After a stall, as when packets were lost, every light flow would stand out.
  if (crossing_mbit < 0.7 * expected_total(filling_)) {
    ++spoilt_rounds_;
    return {};
  }
  return sides;
}

// Tests the first `count` of the untested nodes. With one light flow a sender, a full link is no
// reason for a flow not to stand out.
void SideSurvey::sort_out(std::size_t count) {
  const Nodes batch(untested_.begin(),
                    untested_.begin() + std::min<std::ptrdiff_t>(count, std::ssize(untested_)));
  const std::vector<Side> sides = batch.empty() ? std::vector<Side>{} : test(batch);
  untested_.erase(untested_.begin(), untested_.begin() + std::ssize(sides));
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const bool is_unclear = sides[i] == Side::unclear && batch.size() > 1;
    (sides[i] == Side::near ? seemingly_near_ : is_unclear ? untested_ : far_).push_back(batch[i]);
  }
}

Nodes SideSurvey::near_side() {
  std::set<int> near;
  for (const Flow& flow : filling_) {
    near.insert(flow.from);
  }
  // The second pass gives a node that was busy during the first another chance.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t count = untested_.size();
         !untested_.empty() && spoilt_rounds_ < max_spoilt_rounds;) {
      const std::size_t before = untested_.size();
      sort_out(count);
      count = untested_.size() == before ? std::max<std::size_t>(count / 2, 1) : count;
    }
    while (!seemingly_near_.empty() && spoilt_rounds_ < max_spoilt_rounds) {
      const auto count = std::min(std::ssize(seemingly_near_), std::ssize(filling_));
      const Nodes batch(seemingly_near_.end() - count, seemingly_near_.end());
      const std::vector<Side> sides = test(batch);
      seemingly_near_.resize(seemingly_near_.size() - sides.size());
      for (std::size_t i = 0; i < sides.size(); ++i) {
        if (sides[i] == Side::near) {
          near.insert(batch[i]);
        } else {
          far_.push_back(batch[i]);
        }
      }
    }
    untested_ = std::exchange(far_, {});
  }
  return spoilt_rounds_ < max_spoilt_rounds ? Nodes(near.begin(), near.end()) : Nodes{};
}

}  // namespace collbench
