#include "benchmarks/tune_program/call_sequences.hpp"

#include <algorithm>
#include <numeric>

namespace collbench {
namespace {

using namespace std::chrono_literals;

// The sequences of a size class take about this long together, unless one call takes longer.
constexpr Time sequences_length = 40ms;
constexpr std::int64_t max_calls_in_sequences = 16;
// A rank that is later than this many calls finds the others waiting, however late it is.
constexpr int max_lateness_in_calls = 2;

Time time_of_one_call(const ProfileCell& cell) {
  return std::max(busy_time(cell) / cell.calls, Time{1});
}

// The elements of a program may have any size, and those that stand in for them have 8 bytes at
// most.
Problem with_plain_elements(Problem problem) {
  if (!combines(problem.collective)) {
    return problem;
  }
  const Bytes element = !problem.commutative ? 4 : std::gcd(problem.element_size, Bytes{8});
  const auto whole = [&](Bytes size) { return divide_up(size, element) * element; };
  problem.element_size = element;
  problem.bytes = whole(problem.bytes);
  if (problem.shares) {
    std::vector<Bytes> sizes(problem.ranks);
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      sizes[rank] = whole(problem.share_size(rank));
    }
    problem.shares = std::make_shared<Shares>(sizes);
  }
  return problem;
}

}  // namespace

const ProfileCell& busiest_of(const CellsAtOnce& cells) {
  return *std::ranges::max(
      cells, {}, [](const ProfileCell* cell) { return cell ? busy_time(*cell) : Time::min(); });
}

std::vector<CallSequence> sequences_of(const CellsAtOnce& cells, const Profile& profile) {
  const ProfileCell& busiest = busiest_of(cells);
  const Time each = time_of_one_call(busiest);
  const std::int64_t calls = std::clamp<std::int64_t>(
      sequences_length / each, 1, std::min(max_calls_in_sequences, busiest.calls));
  const std::int64_t length = busiest.back_to_back ? calls : 1;
  const std::int64_t count = std::min(calls / length, std::ssize(busiest.samples));

  std::vector<CallSequence> sequences;
  for (std::int64_t first = 0; first < count; ++first) {
    CallSequence& sequence = sequences.emplace_back();
    sequence.arrivals.assign(busiest.samples.size(), std::vector<Time>(profile.ranks));
    sequence.gap = busiest.gap;
    sequence.weight = static_cast<double>(busiest.calls) / static_cast<double>(count * length);
    for (const ProfileCell* cell : cells) {
      std::vector<Problem>& problems = sequence.calls.emplace_back();
      if (cell == nullptr) {
        continue;
      }
      // From the middle of the run, since a program's first calls are often unlike the rest.
      const auto sample = [&](std::int64_t call) -> const ProfiledCall& {
        return cell->samples[(cell->samples.size() / 2 + first + call) % cell->samples.size()];
      };
      for (std::int64_t call = 0; call < length; ++call) {
        problems.push_back(with_plain_elements(problem_of(*cell, sample(call))));
      }
      for (std::int64_t row = 0; row < std::ssize(sequence.arrivals); ++row) {
        for (Rank rank = 0; const Rank member : profile.members_of(*cell)) {
          sequence.arrivals[row][member] =
              std::min(sample(row).arrivals[rank++], max_lateness_in_calls * each);
        }
      }
    }
  }
  return sequences;
}

}  // namespace collbench
