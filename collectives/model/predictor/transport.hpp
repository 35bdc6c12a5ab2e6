#pragma once

#include <map>
#include <utility>
#include <vector>

#include "collectives/model/predictor/cpus.hpp"
#include "collectives/model/predictor/network.hpp"
#include "collectives/model/predictor/step_graph.hpp"

namespace collbench {

// What the MPI library does between the start of a send or a receive and its step_done event.
// The models differ here and nowhere else.
//
//   short:  sender --- data ------------------------------------------> receiver
//   long:   sender --- announcement --> receiver --- answer --> sender --- data --> receiver
class Transport {
 public:
  using Index = StepGraph::Index;

  Transport(const StepGraph& graph, const Platform& platform, const PredictOptions& options,
            EventQueue& events, Cpus& cpus);

  void start_send(Index send, Time now);
  void start_receive(Index receive, Time now);
  // Any event but an entry, a step's end or a turn.
  void handle(const Event& event);
  // The rank that must poll for such an event to take effect, or no_rank.
  Rank reader_of(const Event& event) const;

  Time started(Index send) const { return flights_[send].started; }
  bool overflows_a_queue() const { return network_.overflows_a_queue(); }

 private:
  using Ends = std::pair<Rank, Rank>;

  // Kept at the index of the send.
  struct Flight {
    Time started{};
    Time expected_since{};
    // When the sender's CPU is through with the data.
    Time copied{};
    Bytes handed_over = 0;
    // Of a long message: the send is done once this much has left.
    Bytes unbuffered = 0;
    Network::ConnectionId connection = 0;
    bool is_long = false;
    bool expected = false;
    bool announced = false;
    bool arrived = false;
  };

  // A socket is a stream of bytes, so nothing passes a message of which a part is written.
  struct Writing {
    Index send;
    std::vector<Event> behind;
  };

  Rank sender_of(Index send) const { return graph_.rank(send); }
  Rank receiver_of(Index send) const { return graph_.step(send).peer; }
  Bytes size_of(Index send) const { return graph_.step(send).size; }
  const Protocol& protocol_of(Index send) const {
    return platform_.protocol(sender_of(send), receiver_of(send));
  }
  Bytes eager_limit_of(Index send) const {
    return options_.eager_limit.value_or(protocol_of(send).eager_limit);
  }
  Time copy_time(Index send, ByteCost cost) const;
  Network::ConnectionId way_back(Index send);
  bool is_noticed(const Event& word, Rank rank, bool is_needed);
  Time take_turn(Rank rank, Rank peer, bool is_needed, Time now);
  bool waits_for_socket(const Event& event, Network::ConnectionId connection);
  void track_writing(Index send, Time now);

  void inject(Index send, Time now);
  void answer(Index send, Time now);
  void clear(Index send, Time now);
  void await_progress(Index send, Time now);
  void hand_over(Index send, Time now);
  void transmit(Index send, Network::Part part, Bytes up_to, Time now);
  void follow(const std::optional<Network::Delivery>& delivery);
  void accept(Index send, Time now);

  const StepGraph& graph_;
  const Platform& platform_;
  const PredictOptions& options_;
  EventQueue& events_;
  Cpus& cpus_;
  Network network_;
  std::vector<Flight> flights_;
  std::vector<Time> next_send_;
  // By connection, as receiver and sender: rising.
  std::vector<Ends> ends_;
  // Pairs that exchange nothing but answers.
  std::map<Ends, Network::ConnectionId> answer_connections_;
  std::map<Network::ConnectionId, Writing> writing_;
};

}  // namespace collbench
