#include "collectives/algorithms/pair/pair.hpp"

#include <fmt/core.h>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// Each message takes a tag.
constexpr std::int64_t max_bandwidth_window = 16384;

enum class Work { none, during_message, after_message };

// One message, even if it is empty, and the computation that each end does around it.
Plan message_and_work(const Request& request, Work sender, Work receiver) {
  require_partner(request.problem);
  const Time span = std::chrono::microseconds{*request.parameters.compute};
  return {[=](Builder& builder) {
    const Problem& problem = builder.problem();
    const auto do_work = [&](Work work, StepId message) {
      if (work != Work::none) {
        builder.compute(span, {work == Work::after_message ? message : no_step});
      }
    };
    if (builder.rank() == problem.root) {
      do_work(sender, builder.send(problem.partner(), builder.input()));
    } else if (builder.rank() == problem.partner()) {
      do_work(receiver, builder.receive(problem.root, builder.output()));
    }
  }};
}

}  // namespace

Time reported_time(Collective collective, const Parameters& parameters, Time whole_call) {
  if (is_windowed(collective)) {
    return whole_call / parameters.window.value_or(1);
  }
  return is_round_trip(collective) ? whole_call / 2 : whole_call;
}

void require_partner(const Problem& problem) {
  if (problem.ranks < 2) {
    throw Unsupported("needs at least 2 ranks");
  }
}

// The partner returns what it got. An empty message travels too.
//
// Cost: 2 (alpha + m beta), of which results give half.
// Limits: like the overlap schemes below, it needs two ranks.
Plan blocking_pingpong(const Request& request) {
  require_partner(request.problem);
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    if (builder.rank() == problem.root) {
      const StepId ping = builder.send(problem.partner(), builder.input());
      builder.receive(problem.partner(), builder.output(), {ping});
    } else if (builder.rank() == problem.partner()) {
      const StepId ping = builder.receive(problem.root, builder.output());
      builder.send(problem.root, builder.output(), {ping});
    }
  }};
}

// A source posts `window` sends of its block at once. Each lands in a buffer of its own.
//
// Cost: alpha + window m beta, of which results give one message's share.
Plan windowed_bandwidth(const Request& request) {
  require_partner(request.problem);
  const std::int64_t window = *request.parameters.window;
  if (window > max_bandwidth_window) {
    throw Unsupported(fmt::format("a window of over {} is past its budget", max_bandwidth_window));
  }
  return {[window](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const Rank peer = rank == problem.root ? problem.partner() : problem.root;
    for (std::int64_t left = window; left > 0 && problem.is_receiver(rank); --left) {
      builder.receive(peer, left == 1 ? builder.output() : builder.scratch(problem.bytes));
    }
    for (std::int64_t left = window; left > 0 && problem.is_source(rank); --left) {
      builder.send(peer, builder.input());
    }
  }};
}

// Cost: max(alpha + m beta, compute), or their sum if the message needs its sender inside MPI.
Plan sender_overlap(const Request& request) {
  return message_and_work(request, Work::during_message, Work::none);
}

// Cost: max(alpha + m beta, compute), or their sum if the message needs its receiver inside MPI.
Plan receiver_overlap(const Request& request) {
  return message_and_work(request, Work::none, Work::during_message);
}

// Cost: max(alpha + m beta, compute), or their sum if the message needs either end inside MPI.
Plan both_overlap(const Request& request) {
  return message_and_work(request, Work::during_message, Work::during_message);
}

// Cost: alpha + m beta + compute, or less if the send returns before the message has arrived.
Plan blocking_overlap(const Request& request) {
  return message_and_work(request, Work::after_message, Work::none);
}

}  // namespace collbench
