#include "harness/health/loss_check.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "collectives/calibration/incast.hpp"
#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {
namespace {

constexpr Bytes first_burst = 256 * KiB;
constexpr std::size_t burst_senders = 8;
constexpr int loss_tries = 6;
constexpr int losses_for_blame = 4;
// A few packets overtake each other without any loss.
constexpr std::int64_t reordered_packets = 2;

// How many TCP packets this node has received after a gap. Only Linux's counter shows a loss that
// TCP repairs at once. Other transports leave it alone, and show a loss as a stall.
std::int64_t packets_out_of_order() {
  std::ifstream file{"/proc/net/netstat"};
  std::string names;
  std::string values;
  while (std::getline(file, names) && std::getline(file, values)) {
    std::istringstream name_words{names};
    std::istringstream value_words{values};
    for (std::string name, value; name_words >> name && value_words >> value;) {
      if (name == "TCPOFOQueue") {
        return std::stoll(value);
      }
    }
  }
  return 0;
}

class LossProbe {
 public:
  LossProbe(const Communicator& ranks, const Topology& tree) : ranks_{ranks}, tree_{tree} {}

  // Each turn has other senders where there are enough, so that a bad sender blames nobody.
  bool loses(int node, Bytes total, int turn) {
    Nodes senders;
    for (int step = 0; step < tree_.nodes(); ++step) {
      senders.push_back((node + step + turn * static_cast<int>(burst_senders)) % tree_.nodes());
    }
    std::erase(senders, node);
    // From within the rack, a burst passes no queue but the node's.
    const auto is_near = [&](int other) { return tree_[other].parent == tree_[node].parent; };
    if (std::ranges::count_if(senders, is_near) >= 2) {
      std::erase_if(senders, std::not_fn(is_near));
    }
    std::stable_partition(senders.begin(), senders.end(),
                          [&](int other) { return 2 * mbit(other) > mbit(node); });
    senders.resize(std::min(senders.size(), burst_senders));
    Incast incast{tree_};
    for (const int from : senders) {
      incast.flows.push_back({from, node});
    }
    ++rounds_;
    const bool receives = ranks_.rank() == tree_.ranks_on(node).front();
    const std::int64_t before = receives ? packets_out_of_order() : 0;
    const bool has_stalled = incast.send_burst(ranks_, total).has_stalled;
    return ranks_.any(has_stalled ||
                      (receives && packets_out_of_order() > before + reordered_packets));
  }

  // Of the nodes that are no faster, and so drain their queues no sooner.
  double share_of_its_like(const std::vector<bool>& lossy, int node) const {
    double like = 0;
    double losing = 0;
    for (int other = 0; other < tree_.nodes(); ++other) {
      if (other != node && mbit(other) < 1.2 * mbit(node)) {
        ++like;
        losing += lossy[other] ? 1 : 0;
      }
    }
    return like > 0 ? losing / like : 1;
  }

  int rounds() const { return rounds_; }

 private:
  double mbit(int node) const { return tree_[node].rate.mbit(); }

  const Communicator& ranks_;
  const Topology& tree_;
  int rounds_ = 0;
};

}  // namespace

LossCheck check_loss(const Communicator& ranks, const Platform& platform) {
  const Topology tree{platform};
  LossProbe probe{ranks, tree};
  std::vector<bool> lossy(tree.nodes());
  for (int node = 0; node < tree.nodes(); ++node) {
    lossy[node] = probe.loses(node, first_burst, 0);
  }
  Findings findings;
  for (int node = 0; node < tree.nodes(); ++node) {
    const double usual = probe.share_of_its_like(lossy, node);
    if (!lossy[node] || usual > 0.25) {
      continue;
    }
    int losses = 0;
    for (int turn = 1; turn <= loss_tries && turn - losses <= loss_tries - losses_for_blame + 1;
         ++turn) {
      losses += probe.loses(node, first_burst / 2, turn) ? 1 : 0;
    }
    if (losses >= losses_for_blame) {
      findings.push_back({Fault::loss, tree.ranks_on(node), 100.0 * losses / loss_tries,
                          100 * usual, "% of bursts", "loses packets in"});
    }
  }
  return {findings, probe.rounds()};
}

}  // namespace collbench
