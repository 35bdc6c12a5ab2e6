#include "benchmarks/predict/replay_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "benchmarks/predict/predictions.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/trace/format.hpp"

namespace collbench {
namespace {

// Over 50 bytes for each step that a replay may have. A recording takes 5 to 30.
constexpr Bytes largest_replayed_trace = 256 * MiB;

// One for a call, unless it only waits, and one for the computation before it.
std::size_t min_steps_of(std::string_view line, double compute_factor) {
  constexpr std::string_view no_calls[] = {
      trace::format_name, "run", "host", "program", "start", "communicator", "cancelled", "finish"};
  const std::string_view word = line.substr(0, line.find(' '));
  if (word == line || std::ranges::find(no_calls, word) != std::end(no_calls)) {
    return 0;
  }
  line = line.substr(0, line.rfind(' '));
  line.remove_prefix(line.rfind(' ') + 1);
  std::int64_t gap_ns = 0;
  std::from_chars(line.data(), line.data() + line.size(), gap_ns);
  return (word == "sent" || word == "received" ? 0 : 1) +
         (static_cast<double>(gap_ns) * compute_factor >= 1 ? 1 : 0);
}

}  // namespace

void refuse_long_replay(const std::string& folder, double compute_factor) {
  trace::check_size(folder, largest_replayed_trace);
  std::size_t steps = 0;
  for (const Rank rank : trace::ranks_with_files(folder)) {
    std::ifstream file{trace::file_of_rank(folder, rank)};
    for (std::string line; std::getline(file, line);) {
      steps += min_steps_of(line, compute_factor);
      if (steps > max_predicted_steps) {
        refuse_too_many_steps();
      }
    }
  }
}

void refuse_too_many_steps() {
  throw InputError(
      fmt::format("the replay has over {} steps; trace a shorter run", max_predicted_steps));
}

}  // namespace collbench
