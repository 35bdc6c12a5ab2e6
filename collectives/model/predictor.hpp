#pragma once

#include <vector>

#include "collectives/model/message.hpp"
#include "collectives/model/platform.hpp"
#include "collectives/schedule/schedule.hpp"

namespace collbench {

// Of Open MPI over TCP, less room for its headers.
inline constexpr Bytes tcp_eager_limit = 64 * KiB - 128;

struct PredictOptions {
  bool record_messages = false;
  // A send of up to this size is done once its overhead is paid. Of a longer one, only this much
  // leaves before the receive has started.
  Bytes eager_limit = tcp_eager_limit;
  // When each rank enters the call, from 0 on. Empty: all at once.
  std::vector<Time> entries;
};

struct Prediction {
  // Of the last rank.
  Time finish{};
  std::vector<Time> rank_finish;
  // If asked for, in the order in which they end.
  std::vector<Message> messages;
};

// Plays one schedule per rank on the platform. Equal arguments give equal results on any machine.
// Throws std::logic_error if a message has no counterpart or the schedules deadlock.
Prediction predict(const std::vector<Schedule>& schedules, const Platform& platform,
                   const PredictOptions& options = {});

}  // namespace collbench
