#include "harness/validation/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "collectives/base/random.hpp"

namespace collbench {
namespace {

constexpr Bytes page = 4 * KiB;
// A prime, so that a segment in the wrong place does not meet the same values there.
constexpr Bytes period_length = 1021;
constexpr int spoiled = 0xa5;
// Follows the output, where an overrun would land.
constexpr Bytes fence = 64;

std::byte* allocate(Bytes size) {
  void* const memory = std::aligned_alloc(page, divide_up(size + fence, page) * page);
  if (memory == nullptr) {
    throw std::runtime_error(fmt::format("no memory for a buffer of {} bytes", size));
  }
  return static_cast<std::byte*>(memory);
}

}  // namespace

Workload::Workload(const Problem& problem, Rank rank, const Reduction& reduction)
    : problem_{problem},
      rank_{rank},
      reduction_{reduction},
      input_{allocate(problem.input_size(rank))},
      output_{allocate(problem.output_capacity(rank))} {}

std::byte* Workload::address(Range range) const {
  return (range.buffer == Buffer::input ? input_ : output_).get() + range.offset;
}

Workload::Content Workload::block(Range range, Rank from, Bytes label) const {
  constexpr Bytes word = sizeof(std::uint64_t);
  Random random{generation_, scramble(from) + label};
  std::vector<std::byte> period(word * std::min(period_length, divide_up(range.size, word)));
  for (std::size_t at = 0; at < period.size(); at += word) {
    const std::uint64_t value = random.next();
    std::memcpy(&period[at], &value, word);
  }
  return {range, std::move(period)};
}

template <class Write>
Workload::Content Workload::elements(Range range, Bytes label, Write write) const {
  const Bytes size = reduction_.element_size();
  std::vector<std::byte> period(std::min(period_length * size, range.size));
  for (Bytes i = 0; i * size < std::ssize(period); ++i) {
    write(&period[i * size], generation_ * period_length + scramble(label) / 2 + i);
  }
  return {range, std::move(period)};
}

std::vector<Workload::Content> Workload::given() const {
  const Range data = problem_.initial_data(rank_);
  std::vector<Content> contents;
  const auto give = [&](Range range, Bytes label) {
    const auto write = [&](std::byte* element, std::uint64_t key) {
      reduction_.write_operand(element, key, rank_, problem_.ranks);
    };
    contents.push_back(combines(problem_.collective) ? elements(range, label, write)
                                                     : block(range, rank_, label));
  };
  const auto give_to = [&](Rank receiver) {
    const Range block = problem_.sent_block(rank_, receiver);
    give(data.slice(block.offset, block.size), receiver);
  };
  if (data.size == 0) {
    return contents;
  }
  if (problem_.spec().input == Input::one_block) {
    give(data, 0);
  } else if (has_traffic(problem_.collective)) {
    for (const Block& sent : problem_.traffic->sent_by(rank_)) {
      give_to(sent.peer);
    }
  } else {
    for (Rank receiver = 0; receiver < problem_.ranks; ++receiver) {
      give_to(receiver);
    }
  }
  return contents;
}

std::vector<Workload::Content> Workload::expected() const {
  std::vector<Content> contents;
  for (const ExpectedBlock& wanted : problem_.expected_blocks(rank_)) {
    const Bytes label = problem_.spec().input == Input::one_block ? 0 : rank_;
    const auto write = [&](std::byte* element, std::uint64_t key) {
      reduction_.write_result(element, key, wanted.sources, problem_.ranks);
    };
    contents.push_back(combines(problem_.collective)
                           ? elements(wanted.place, label, write)
                           : block(wanted.place, wanted.sources.first, label));
  }
  return contents;
}

void Workload::refill() {
  ++generation_;
  std::memset(output_.get(), spoiled, problem_.output_capacity(rank_) + fence);
  for (const auto& [range, period] : given()) {
    for (Bytes at = 0; at < range.size; at += std::ssize(period)) {
      std::memcpy(address(range) + at, period.data(),
                  std::min(std::ssize(period), range.size - at));
    }
  }
}

std::string Workload::find_fault() const {
  std::vector<Content> contents = expected();
  if (!problem_.is_in_place(rank_)) {
    std::ranges::move(given(), std::back_inserter(contents));
  }
  contents.push_back({{Buffer::output, problem_.output_capacity(rank_), fence},
                      std::vector(fence, std::byte{spoiled})});
  for (const auto& [range, period] : contents) {
    for (Bytes at = 0; at < range.size; at += std::ssize(period)) {
      const std::byte* const actual = address(range) + at;
      const Bytes length = std::min(std::ssize(period), range.size - at);
      if (std::memcmp(actual, period.data(), length) == 0) {
        continue;
      }
      const auto [is, should] = std::mismatch(actual, actual + length, period.begin());
      return fmt::format("rank {}, {} offset {}: 0x{:02x} where 0x{:02x} belongs", rank_,
                         range.buffer == Buffer::input ? "input" : "output",
                         range.offset + at + (is - actual), static_cast<int>(*is),
                         static_cast<int>(*should));
    }
  }
  return "";
}

}  // namespace collbench
