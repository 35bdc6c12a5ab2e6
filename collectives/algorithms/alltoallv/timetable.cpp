#include "collectives/algorithms/alltoallv/timetable.hpp"

#include <algorithm>

namespace collbench {
namespace {

// Planning costs about ports x rounds, plus the messages.
constexpr std::int64_t most_port_rounds = 128 * 1024;
constexpr std::int64_t fewest_rounds = 8;
constexpr std::int64_t most_rounds = 2048;
// Partners with room that a port compares before it chooses one.
constexpr int look_ahead = 8;

struct Link {
  std::int32_t partner;
  std::int32_t message;
};

struct Port {
  Rate rate;
  Bytes remaining = 0;
  Bytes budget = 0;
  // Messages that wait for this port; finished ones leave when the cursor next meets them.
  std::vector<Link> links;
  std::size_t cursor = 0;
};

// What the search reads, apart from the rest so that it stays in the cache.
struct Standing {
  Bytes room = 0;
  // Remaining work in 1/1024 rounds, comparable between ports of different speed.
  std::int64_t load = 0;
};

// In each round the ports, most loaded first, fill their budgets from their most loaded partners.
class RoundPlanner {
 public:
  RoundPlanner(const Traffic& traffic, const Platform& platform)
      : ports_(2 * static_cast<std::size_t>(platform.nodes())), standings_(ports_.size()) {
    for (Rank from = 0; from < traffic.ranks(); ++from) {
      for (const Block& block : traffic.sent_by(from)) {
        if (!platform.share_node(from, block.peer)) {
          const int out = 2 * platform[from].node;
          const int in = 2 * platform[block.peer].node + 1;
          attach(out, in, platform[from].link, block.size);
          attach(in, out, platform[block.peer].link, block.size);
          messages_.push_back({.from = from, .to = block.peer, .size = block.size});
        }
      }
    }
    for (int id = 0; id < std::ssize(ports_); ++id) {
      Port& port = ports_[id];
      // Each port starts with the partners after its own node, so that ties spread out.
      port.cursor = std::ranges::count_if(port.links, [&](Link link) { return link.partner < id; });
      if (port.remaining > 0) {
        busy_.push_back(id);
      }
    }
  }

  Timetable plan(Bytes quantum) && {
    choose_round_length(quantum);
    for (std::int32_t round = 0; !busy_.empty(); ++round) {
      std::ranges::stable_sort(busy_, std::greater{}, [&](int id) { return standings_[id].load; });
      for (const int id : busy_) {
        standings_[id].room = ports_[id].budget;
      }
      for (const int id : busy_) {
        fill(id, round);
      }
      std::vector<int> last_busy = busy_;
      std::erase_if(busy_, [&](int id) { return ports_[id].remaining == 0; });
      if (busy_.empty()) {
        table_.makespan = round * table_.round_length + longest_use(last_busy);
      }
    }
    return std::move(table_);
  }

 private:
  void attach(int id, int partner, Rate rate, Bytes size) {
    ports_[id].rate = rate;
    ports_[id].remaining += size;
    ports_[id].links.push_back({partner, static_cast<std::int32_t>(messages_.size())});
  }

  void choose_round_length(Bytes quantum) {
    for (const int id : busy_) {
      table_.bound = std::max(table_.bound, ports_[id].rate.time_for(ports_[id].remaining));
      table_.round_length = std::max(table_.round_length, ports_[id].rate.time_for(quantum));
    }
    const std::int64_t rounds =
        std::clamp(most_port_rounds / std::ssize(ports_), fewest_rounds, most_rounds);
    table_.round_length =
        std::max(table_.round_length, Time{divide_up(table_.bound.count(), rounds)});
    for (const int id : busy_) {
      ports_[id].budget = ports_[id].rate.bytes_in(table_.round_length);
      take(id, 0);
    }
  }

  void fill(int id, std::int32_t round) {
    while (standings_[id].room > 0 && ports_[id].remaining > 0) {
      const auto [partner, index] = most_loaded_partner(ports_[id]);
      if (partner < 0) {
        return;
      }
      Fragment& rest = messages_[index];
      const Bytes size = std::min({rest.size, standings_[id].room, standings_[partner].room});
      table_.fragments.push_back({rest.from, rest.to, round, rest.offset, size});
      rest.offset += size;
      rest.size -= size;
      take(id, size);
      take(partner, size);
    }
  }

  // Finds one whenever there is one, which is what keeps the makespan within twice the bound.
  Link most_loaded_partner(Port& port) {
    Link best{-1, -1};
    int compared = 0;
    for (std::size_t left = port.links.size(); left > 0 && compared < look_ahead; --left) {
      if (port.cursor >= port.links.size()) {
        port.cursor = 0;
      }
      const Link link = port.links[port.cursor];
      if (standings_[link.partner].room > 0) {
        if (messages_[link.message].size == 0) {
          port.links.erase(port.links.begin() + static_cast<std::ptrdiff_t>(port.cursor));
          continue;
        }
        ++compared;
        if (best.partner < 0 || standings_[link.partner].load > standings_[best.partner].load) {
          best = link;
        }
      }
      ++port.cursor;
    }
    return best;
  }

  void take(int id, Bytes size) {
    ports_[id].remaining -= size;
    standings_[id].room -= size;
    standings_[id].load = ports_[id].remaining * 1024 / ports_[id].budget;
  }

  Time longest_use(const std::vector<int>& ids) const {
    Time longest{};
    for (const int id : ids) {
      longest =
          std::max(longest, ports_[id].rate.time_for(ports_[id].budget - standings_[id].room));
    }
    return longest;
  }

  // Node n sends through port 2n and receives through port 2n + 1.
  std::vector<Port> ports_;
  std::vector<Standing> standings_;
  std::vector<int> busy_;
  // What is left of each.
  std::vector<Fragment> messages_;
  Timetable table_;
};

}  // namespace

Timetable make_timetable(const Traffic& traffic, const Platform& platform, Bytes quantum) {
  return RoundPlanner{traffic, platform}.plan(quantum);
}

}  // namespace collbench
