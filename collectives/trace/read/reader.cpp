#include <fmt/core.h>

#include <climits>

#include "collectives/base/errors.hpp"
#include "collectives/trace/format.hpp"
#include "collectives/trace/read/assembly.hpp"

namespace collbench::trace {
namespace {

// Below this share of the ranks' time, it matters little what the time between polls was.
constexpr double notable_share = 0.02;

struct Heading {
  std::int64_t version = 0;
  std::int64_t run = 0;
  int ranks = 0;
  std::string host;
  std::string program;
};

Heading read_heading(Lines& lines) {
  lines.expect(format_name);
  Heading heading{.version = lines.number("the version", 1, INT_MAX)};
  if (heading.version > format_version) {
    lines.refuse(
        fmt::format("its format is version {}, and this collbench reads up to {}; use a newer one",
                    heading.version, format_version));
  }
  lines.expect("run");
  heading.run = lines.number("the run", 0, INT64_MAX);
  if (const auto rank = lines.number("the rank", 0, INT_MAX - 1); rank != lines.rank()) {
    lines.refuse(fmt::format("rank {} wrote this file, which was renamed since", rank));
  }
  heading.ranks = static_cast<int>(lines.number("the number of ranks", lines.rank() + 1, INT_MAX));
  lines.expect("host");
  heading.host = lines.text();
  lines.expect("program");
  heading.program = lines.text();
  return heading;
}

void check_none_missing(const std::string& folder, const std::vector<Rank>& present, int ranks) {
  for (Rank rank = 0; rank < ranks; ++rank) {
    if (rank >= std::ssize(present) || present[rank] != rank) {
      refuse_if_packed_instead(folder, rank);
      throw InputError(
          fmt::format("the trace of rank {} of {} is missing: there is no {}; if each node wrote "
                      "to its own disk, copy the files together",
                      rank, ranks, file_of_rank(folder, rank)));
    }
  }
}

void add_warnings(Trace& trace, const RankSummary& all, std::int64_t version) {
  if (all.shared_cores && version == 1) {
    trace.warnings.emplace_back(
        "the program was traced with more ranks than cores by an older collbench, so its "
        "computation includes waiting for a core and is too long; trace it again");
  } else if (all.shared_cores) {
    trace.warnings.emplace_back(
        "the program was traced with more ranks than cores; its computation leaves out waiting "
        "for a core, but its recorded time and calls that are not modelled include that");
  }
  if (all.overlapping_calls > 0) {
    trace.warnings.push_back(
        fmt::format("{} calls began while another was under way, in threads or callbacks; they are "
                    "replayed one after the other",
                    all.overlapping_calls));
  }
  if (all.missed_fortran) {
    trace.warnings.emplace_back(
        "MPI's Fortran library was loaded after MPI_Init, so calls from Fortran may be missing; "
        "load it first");
  }
  double between_polls = 0;
  double total = 0;
  for (const std::vector<Event>& events : trace.events) {
    total += to_us(events.back().entered);
    for (const Event& event : events) {
      between_polls += to_us(event.kind == Kind::poll ? event.gap + event.work : Time{});
    }
  }
  if (between_polls > notable_share * total) {
    trace.warnings.push_back(
        fmt::format("{:.0f}% of the time leads up to tests or probes that found nothing; it is "
                    "replayed as computation, which is wrong if the program was only waiting",
                    100 * between_polls / total));
  }
}

}  // namespace

Trace read_trace(const std::string& folder) {
  const std::vector<Rank> present = ranks_with_files(folder);
  if (present.empty()) {
    refuse_if_packed_instead(folder, 0);
    throw InputError(fmt::format("{} holds no trace: it has no rank-0.trace", folder));
  }
  check_size(folder, largest_trace);
  const Heading first = [&] {
    Lines lines{folder, present.front()};
    return read_heading(lines);
  }();
  check_none_missing(folder, present, first.ranks);

  Trace trace{.program = first.program};
  trace.events.resize(first.ranks);
  Assembly assembly{trace};
  RankSummary all;
  for (const Rank rank : present) {
    Lines lines{folder, rank};
    const Heading heading = read_heading(lines);
    if (heading.run != first.run || heading.ranks != first.ranks) {
      refuse_at(
          rank, 2,
          fmt::format("it is from another run than rank 0's ({})", file_of_rank(folder, rank)));
    }
    trace.hosts.push_back(heading.host);
    const RankSummary summary = read_events(lines, assembly);
    all.overlapping_calls += summary.overlapping_calls;
    all.missed_fortran |= summary.missed_fortran;
    all.shared_cores |= summary.shared_cores;
  }
  trace.overlapping_calls = all.overlapping_calls;
  assembly.complete_collectives();
  try {
    match_messages(assembly);
  } catch (const InputError& error) {
    // One thread's probe may return after another's receive of the same message.
    if (trace.overlapping_calls == 0) {
      throw;
    }
    throw InputError(
        fmt::format("{}; overlapping threads may have put the calls out of order", error.what()));
  }
  add_warnings(trace, all, first.version);
  return trace;
}

}  // namespace collbench::trace
