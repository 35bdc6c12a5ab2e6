#include "collectives/algorithms/pair/pair.hpp"

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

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
