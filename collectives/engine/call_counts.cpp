#include "collectives/engine/call_counts.hpp"

#include <fmt/core.h>

#include <numeric>

#include "collectives/base/text.hpp"
#include "collectives/selection/tuning.hpp"

namespace collbench {
namespace {

constinit ByCollective<std::atomic<std::int64_t>> nonblocking_calls;
constinit ByCollective<std::atomic<Time::rep>> time_handled;
constinit ByCollective<std::atomic<Time::rep>> time_passed_on;

std::int64_t sum_over(const Communicator& ranks, std::int64_t count) {
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, ranks.handle()));
  return count;
}

std::string names_over(const Communicator& ranks, const std::set<std::string>& mine) {
  const std::vector<std::string> all =
      split(ranks.allgatherv(join({mine.begin(), mine.end()}, ",") + ","), ',');
  std::set<std::string> distinct{all.begin(), all.end()};
  distinct.erase("");
  return join({distinct.begin(), distinct.end()}, ", ");
}

std::string seconds_line(Collective collective, const Communicator& ranks) {
  const auto mean_of = [&](Time::rep own) {
    return to_us(Time{sum_over(ranks, own)}) / 1e6 / ranks.size();
  };
  const double handled = mean_of(time_handled[collective]);
  const double passed_on = mean_of(time_passed_on[collective]);
  return handled + passed_on == 0
             ? ""
             : fmt::format("collbench:   seconds a rank: {:.6f} handled, {:.6f} passed on\n",
                           handled, passed_on);
}

std::string reason_lines(CallCounts::Line line, const Communicator& ranks) {
  auto& calls = line.passed_on_for;
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, calls.data(), calls.size(), MPI_INT64_T, MPI_SUM,
                           ranks.handle()));
  std::string text;
  for (std::size_t reason = 0; reason < calls.size(); ++reason) {
    if (calls[reason] > 0) {
      text += fmt::format("collbench:   {} passed on because {}\n", calls[reason],
                          pass_reason_texts[reason]);
    }
  }
  return text;
}

}  // namespace

constinit std::atomic<bool> calls_are_timed = false;

std::int64_t CallCounts::Line::passed_on() const {
  return std::reduce(passed_on_for.begin(), passed_on_for.end());
}

void CallCounts::add(const CallCounts& other) {
  for (const Collective collective : steerable_collectives()) {
    const Line& more = other.lines[collective];
    Line& line = lines[collective];
    line.handled += more.handled;
    for (std::size_t reason = 0; reason < line.passed_on_for.size(); ++reason) {
      line.passed_on_for[reason] += more.passed_on_for[reason];
    }
    line.plans += more.plans;
    line.families.insert(more.families.begin(), more.families.end());
  }
  adaptations += other.adaptations;
}

void count_nonblocking_call(Collective collective) {
  nonblocking_calls[collective].fetch_add(1, std::memory_order_relaxed);
}

void add_call_time(Collective collective, bool was_passed_on, Time time) {
  (was_passed_on ? time_passed_on : time_handled)[collective].fetch_add(time.count(),
                                                                        std::memory_order_relaxed);
}

void print_report(const CallCounts& counts, const Communicator& ranks) {
  std::string text = fmt::format("collbench: calls, summed over {} ranks\n", ranks.size());
  for (const Collective collective : steerable_collectives()) {
    const CallCounts::Line& line = counts.lines[collective];
    const std::int64_t handled = sum_over(ranks, line.handled);
    const std::int64_t passed_on = sum_over(ranks, line.passed_on());
    const std::int64_t plans = sum_over(ranks, line.plans);
    const std::int64_t seen = handled + plans + (is_in_library(collective) ? passed_on : 0);
    if (seen == 0 && spec_of(collective).offered != Offered::everywhere) {
      continue;
    }
    text += fmt::format("collbench: {}: {} handled, {} passed on, {} plans", name_of(collective),
                        handled, passed_on, plans);
    text += plans > 0 ? fmt::format(" ({})\n", names_over(ranks, line.families)) : "\n";
    if (handled + passed_on > 0) {
      text += seconds_line(collective, ranks);
      text += reason_lines(line, ranks);
    }
  }
  for (const Collective collective : all_collectives()) {
    if (const std::int64_t calls = sum_over(ranks, nonblocking_calls[collective]); calls > 0) {
      text += fmt::format("collbench: i{}: 0 handled, {} passed on, 0 plans\n", name_of(collective),
                          calls);
    }
  }
  if (const std::int64_t changes = ranks.max(counts.adaptations); changes > 0) {
    text += fmt::format("collbench: changes of speed adapted to: {}\n", changes);
  }
  if (ranks.is_first()) {
    fmt::print(stderr, "{}", text);
  }
}

}  // namespace collbench
