#include "collectives/algorithms/alltoallv/timetable.hpp"

#include <algorithm>

#include "collectives/algorithms/flows/segments.hpp"

namespace collbench {
namespace {

// Planning costs about ports x rounds, plus the messages.
constexpr std::int64_t max_port_rounds = 128 * 1024;
constexpr std::int64_t min_rounds = 8;
constexpr std::int64_t max_rounds = 2048;
// Partners with room that a port compares before it chooses one.
constexpr int look_ahead = 8;
// A port with time to spare spreads its work over this share of the call. Sending early gains
// nothing, and would put queues in the way of the busiest ports' tokens and acknowledgements.
constexpr std::int64_t spread_percent = 80;
// Loads are counted in fractions of a round.
constexpr std::int64_t one_round = 1024;

// What is still to plan of one block.
struct Rest {
  Rank from;
  Rank to;
  Bytes offset;
  Bytes size;
  Bytes piece;
};

struct Link {
  std::int32_t partner;
  std::int32_t message;
};

struct Port {
  Rate rate;
  Bytes remaining = 0;
  Bytes total = 0;
  // What the link carries in a round.
  Bytes budget = 0;
  // Messages that wait for this port; finished ones leave when the cursor next meets them.
  std::vector<Link> links;
  std::size_t cursor = 0;
};

// What the search reads, apart from the rest so that it stays in the cache.
struct Standing {
  Bytes room = 0;
  // Remaining work in time, comparable between ports of different speed.
  std::int64_t load = 0;
};

// In each round the ports, most loaded first, fill their budgets from their most loaded partners.
class RoundPlanner {
 public:
  RoundPlanner(const Traffic& traffic, const Platform& platform, Bytes segment)
      : ports_(2 * static_cast<std::size_t>(platform.nodes())), standings_(ports_.size()) {
    for (Rank from = 0; from < traffic.ranks(); ++from) {
      for (const Block& block : traffic.sent_by(from)) {
        if (!platform.share_node(from, block.peer)) {
          const int out = 2 * platform[from].node;
          const int in = 2 * platform[block.peer].node + 1;
          attach(out, in, platform[from].link, block.size);
          attach(in, out, platform[block.peer].link, block.size);
          const Bytes piece = divide_up(block.size, Segments{block.size, segment}.count());
          messages_.push_back({from, block.peer, 0, block.size, piece});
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

  Timetable plan(Bytes segment) && {
    for (std::size_t out = 0; out < ports_.size(); out += 2) {
      table_.sending.push_back(ports_[out].rate.time_for(ports_[out].remaining));
    }
    choose_round_length(segment);
    const std::int64_t spread_rounds =
        busy_.empty() ? 0 : table_.bound * spread_percent / 100 / table_.round_length;
    for (std::int32_t round = 0; !busy_.empty(); ++round) {
      const std::int64_t rounds_left = spread_rounds - round - 1;
      std::ranges::stable_sort(busy_, std::greater{}, [&](int id) { return standings_[id].load; });
      for (const int id : busy_) {
        standings_[id].room = std::min(standings_[id].room, Bytes{0}) + ports_[id].budget;
      }
      for (const int id : busy_) {
        fill(id, round, rounds_left > 0 ? ports_[id].total * rounds_left / spread_rounds : 0);
      }
      std::erase_if(busy_, [&](int id) { return ports_[id].remaining == 0; });
    }
    return std::move(table_);
  }

 private:
  void attach(int id, int partner, Rate rate, Bytes size) {
    ports_[id].rate = rate;
    ports_[id].remaining += size;
    ports_[id].links.push_back({partner, static_cast<std::int32_t>(messages_.size())});
  }

  void choose_round_length(Bytes segment) {
    for (const int id : busy_) {
      table_.bound = std::max(table_.bound, ports_[id].rate.time_for(ports_[id].remaining));
      table_.round_length = std::max(table_.round_length, ports_[id].rate.time_for(segment));
    }
    const std::int64_t rounds =
        std::clamp(max_port_rounds / std::ssize(ports_), min_rounds, max_rounds);
    table_.round_length =
        std::max(table_.round_length, Time{divide_up(table_.bound.count(), rounds)});
    for (const int id : busy_) {
      Port& port = ports_[id];
      port.total = port.remaining;
      port.budget = port.rate.bytes_in(table_.round_length);
      take(id, 0);
    }
  }

  // Takes work until the port is full or has no more than `may_remain` left.
  void fill(int id, std::int32_t round, Bytes may_remain) {
    while (standings_[id].room > 0 && ports_[id].remaining > may_remain) {
      const auto [partner, index] = most_loaded_partner(ports_[id]);
      if (partner < 0) {
        return;
      }
      Rest& rest = messages_[index];
      const Bytes room = std::min(standings_[id].room, standings_[partner].room);
      const Bytes size = std::min(rest.size, divide_up(room, rest.piece) * rest.piece);
      const Time lag = busy_until(id % 2 == 1 ? id : partner);
      table_.fragments.push_back({rest.from, rest.to, round, rest.offset, size, rest.piece, lag});
      rest.offset += size;
      rest.size -= size;
      for (const int end : {id, partner}) {
        take(end, size);
        if (ports_[end].remaining == 0) {
          table_.makespan =
              std::max(table_.makespan, round * table_.round_length + busy_until(end));
        }
      }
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
    standings_[id].load = ports_[id].remaining * one_round / ports_[id].budget;
  }

  // Counted from the start of the round.
  Time busy_until(int id) const {
    return ports_[id].rate.time_for(ports_[id].budget - standings_[id].room);
  }

  // Node n sends through port 2n and receives through port 2n + 1.
  std::vector<Port> ports_;
  std::vector<Standing> standings_;
  std::vector<int> busy_;
  std::vector<Rest> messages_;
  Timetable table_;
};

}  // namespace

Timetable make_timetable(const Traffic& traffic, const Platform& platform, Bytes segment) {
  return RoundPlanner{traffic, platform, segment}.plan(segment);
}

}  // namespace collbench
