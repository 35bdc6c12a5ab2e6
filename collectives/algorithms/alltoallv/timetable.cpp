#include "collectives/algorithms/alltoallv/timetable.hpp"

#include <algorithm>
#include <span>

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
struct UnplannedBytes {
  Rank from;
  Rank to;
  Bytes offset;
  Bytes size;
  Bytes piece;
  // Where its ports lie in the list of all routes.
  std::int32_t first_port;
  std::int32_t port_count;
};

// A block as one of its ports sees it.
struct Waiting {
  // Another port on its route, likely to be the fullest.
  PortId partner;
  std::int32_t message;
};

struct Port {
  Rate rate;
  Bytes remaining = 0;
  Bytes total = 0;
  // What the link carries in a round.
  Bytes budget = 0;
  // Messages that wait for this port; finished ones leave when the cursor next meets them.
  std::vector<Waiting> waiting;
  std::size_t cursor = 0;
};

// What the search reads, apart from the rest so that it stays in the cache.
struct PortState {
  Bytes room = 0;
  // Remaining work in time, comparable between ports of different speed.
  std::int64_t load = 0;
};

// In each round the ports, most loaded first, fill their budgets from their most loaded partners.
class RoundPlanner {
 public:
  RoundPlanner(const Traffic& traffic, const Topology& topology, Bytes segment)
      : ports_(topology.port_count()), states_(ports_.size()), nodes_{topology.nodes()} {
    for (Rank from = 0; from < traffic.ranks(); ++from) {
      for (const Block& block : traffic.sent_by(from)) {
        add_message(from, block, topology, segment);
      }
    }
    for (int id = 0; id < std::ssize(ports_); ++id) {
      Port& port = ports_[id];
      // Each port starts with the partners after its own node, so that ties spread out.
      port.cursor =
          std::ranges::count_if(port.waiting, [&](Waiting one) { return one.partner < id; });
      if (port.remaining > 0) {
        busy_.push_back(id);
      }
    }
  }

  Timetable plan(Bytes segment) && {
    for (LinkId node = 0; node < nodes_; ++node) {
      const Port& out = ports_[up_port(node)];
      table_.sending.push_back(out.rate.time_for(out.remaining));
    }
    choose_round_length(segment);
    const std::int64_t spread_rounds =
        busy_.empty() ? 0 : table_.bound * spread_percent / 100 / table_.round_length;
    for (std::int32_t round = 0; !busy_.empty(); ++round) {
      const std::int64_t rounds_left = spread_rounds - round - 1;
      std::ranges::stable_sort(busy_, std::greater{}, [&](int id) { return states_[id].load; });
      for (const int id : busy_) {
        states_[id].room = std::min(states_[id].room, Bytes{0}) + ports_[id].budget;
      }
      for (const int id : busy_) {
        fill(id, round, rounds_left > 0 ? ports_[id].total * rounds_left / spread_rounds : 0);
      }
      std::erase_if(busy_, [&](int id) { return ports_[id].remaining == 0; });
    }
    return std::move(table_);
  }

 private:
  void add_message(Rank from, const Block& block, const Topology& topology, Bytes segment) {
    const auto first = static_cast<std::int32_t>(routes_.size());
    topology.each_port(topology.node_of(from), topology.node_of(block.peer),
                       [&](PortId port) { routes_.push_back(port); });
    // Higher links come later.
    const auto route = std::span{routes_}.subspan(first);
    if (route.empty()) {
      return;
    }
    for (const PortId id : route) {
      const PortId partner = id == route.back() ? route[route.size() - 2] : route.back();
      ports_[id].rate = topology.rate_of_port(id);
      ports_[id].remaining += block.size;
      ports_[id].waiting.push_back({partner, static_cast<std::int32_t>(messages_.size())});
    }
    const Bytes piece = divide_up(block.size, Segments{block.size, segment}.count());
    messages_.push_back(
        {from, block.peer, 0, block.size, piece, first, static_cast<std::int32_t>(route.size())});
  }

  std::span<const PortId> route_of(const UnplannedBytes& message) const {
    return std::span{routes_}.subspan(message.first_port, message.port_count);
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
    while (states_[id].room > 0 && ports_[id].remaining > may_remain) {
      UnplannedBytes* const rest = most_urgent_message(id);
      if (rest == nullptr) {
        return;
      }
      Bytes room = states_[id].room;
      Time lag{};
      for (const PortId end : route_of(*rest)) {
        room = std::min(room, states_[end].room);
        const bool is_senders = link_of_port(end) < nodes_ && !is_down_port(end);
        lag = std::max(lag, is_senders ? Time{} : busy_until(end));
      }
      const Bytes size = std::min(rest->size, divide_up(room, rest->piece) * rest->piece);
      table_.fragments.push_back(
          {rest->from, rest->to, round, rest->offset, size, rest->piece, lag});
      rest->offset += size;
      rest->size -= size;
      for (const PortId end : route_of(*rest)) {
        take(end, size);
        if (ports_[end].remaining == 0) {
          table_.makespan =
              std::max(table_.makespan, round * table_.round_length + busy_until(end));
        }
      }
    }
  }

  // The load of the message's most loaded port but this one, or -1 if one of them is full.
  std::int64_t urgency(const UnplannedBytes& message, PortId id) const {
    std::int64_t load = 0;
    for (const PortId other : route_of(message)) {
      if (states_[other].room <= 0) {
        return -1;
      }
      load = std::max(load, other == id ? 0 : states_[other].load);
    }
    return load;
  }

  // Finds one whenever there is one, which is what bounds the makespan.
  UnplannedBytes* most_urgent_message(PortId id) {
    Port& port = ports_[id];
    UnplannedBytes* best = nullptr;
    std::int64_t best_load = -1;
    int compared = 0;
    for (std::size_t left = port.waiting.size(); left > 0 && compared < look_ahead; --left) {
      if (port.cursor >= port.waiting.size()) {
        port.cursor = 0;
      }
      const auto [partner, index] = port.waiting[port.cursor];
      if (states_[partner].room > 0) {
        UnplannedBytes& message = messages_[index];
        if (message.size == 0) {
          port.waiting.erase(port.waiting.begin() + static_cast<std::ptrdiff_t>(port.cursor));
          continue;
        }
        const std::int64_t load =
            message.port_count == 2 ? states_[partner].load : urgency(message, id);
        compared += load >= 0 ? 1 : 0;
        if (load > best_load) {
          best = &message;
          best_load = load;
        }
      }
      ++port.cursor;
    }
    return best;
  }

  void take(int id, Bytes size) {
    ports_[id].remaining -= size;
    states_[id].room -= size;
    states_[id].load = ports_[id].remaining * one_round / ports_[id].budget;
  }

  // Counted from the start of the round.
  Time busy_until(int id) const {
    return ports_[id].rate.time_for(ports_[id].budget - states_[id].room);
  }

  std::vector<Port> ports_;
  std::vector<PortState> states_;
  int nodes_;
  std::vector<PortId> routes_;
  std::vector<int> busy_;
  std::vector<UnplannedBytes> messages_;
  Timetable table_;
};

}  // namespace

Timetable make_timetable(const Traffic& traffic, const Topology& topology, Bytes segment) {
  return RoundPlanner{traffic, topology, segment}.plan(segment);
}

}  // namespace collbench
