#include "harness/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "collectives/schedule/random.hpp"

namespace collbench {
namespace {

constexpr Bytes page = 4 * KiB;
// A prime, so that a segment in the wrong place does not meet the same values there.
constexpr Bytes period_length = 1021;
constexpr int spoiled = 0xa5;
// Follows the output, where an overrun would land.
constexpr Bytes fence = 64;
// Stands for the receiver of a block that is the same for all who get it.
constexpr Rank whoever = 0;

bool has_block_for_each(Collective collective) {
  return collective == Collective::scatter || collective == Collective::alltoall;
}

bool hears_only_root(Collective collective) {
  return collective == Collective::bcast || collective == Collective::scatter ||
         is_point_to_point(collective);
}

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
      output_{allocate(problem.output_size(rank))} {}

std::byte* Workload::address(Range range) const {
  return (range.buffer == Buffer::input ? input_ : output_).get() + range.offset;
}

Workload::Content Workload::block(Range range, Rank from, Rank to) const {
  constexpr Bytes word = sizeof(std::uint64_t);
  Random random{generation_, static_cast<std::uint64_t>(from) * problem_.ranks + to};
  std::vector<std::byte> period(word * std::min(period_length, divide_up(range.size, word)));
  for (std::size_t at = 0; at < period.size(); at += word) {
    const std::uint64_t value = random.next();
    std::memcpy(&period[at], &value, word);
  }
  return {range, std::move(period)};
}

template <class Write>
Workload::Content Workload::elements(Range range, Write write) const {
  const Bytes size = reduction_.element_size();
  std::vector<std::byte> period(std::min(period_length * size, range.size));
  for (Bytes i = 0; i * size < std::ssize(period); ++i) {
    write(&period[i * size], generation_ * period_length + i);
  }
  return {range, std::move(period)};
}

std::vector<Workload::Content> Workload::given() const {
  const Range input = problem_.whole_input(rank_);
  std::vector<Content> contents;
  if (combines(problem_.collective)) {
    contents.push_back(elements(input, [&](std::byte* element, std::uint64_t key) {
      reduction_.write_operand(element, key, rank_, problem_.ranks);
    }));
  } else if (has_traffic(problem_.collective)) {
    for (const auto& [to, offset, size] : problem_.traffic->sent_by(rank_)) {
      contents.push_back(block(input.slice(offset, size), rank_, to));
    }
  } else if (problem_.collective == Collective::bcast && rank_ == problem_.root) {
    contents = expected();
  } else if (has_block_for_each(problem_.collective)) {
    for (Rank to = 0; to < problem_.ranks && input.size > 0; ++to) {
      contents.push_back(block(problem_.sent_block(rank_, to), rank_, to));
    }
  } else {
    contents.push_back(block(input, rank_, whoever));
  }
  return contents;
}

std::vector<Workload::Content> Workload::expected() const {
  const Range output = problem_.whole_output(rank_);
  const Rank addressee = has_block_for_each(problem_.collective) ? rank_ : whoever;
  std::vector<Content> contents;
  if (combines(problem_.collective)) {
    contents.push_back(elements(output, [&](std::byte* element, std::uint64_t key) {
      reduction_.write_result(element, key, problem_.ranks);
    }));
  } else if (has_traffic(problem_.collective)) {
    for (const auto& [from, offset, size] : problem_.traffic->received_by(rank_)) {
      contents.push_back(block(output.slice(offset, size), from, rank_));
    }
  } else if (hears_only_root(problem_.collective)) {
    contents.push_back(block(output, problem_.root, addressee));
  } else {
    for (Rank from = 0; from < problem_.ranks && output.size > 0; ++from) {
      contents.push_back(block(problem_.received_block(from, rank_), from, addressee));
    }
  }
  return contents;
}

void Workload::refill() {
  ++generation_;
  std::memset(output_.get(), spoiled, problem_.output_size(rank_) + fence);
  for (const auto& [range, period] : given()) {
    for (Bytes at = 0; at < range.size; at += std::ssize(period)) {
      std::memcpy(address(range) + at, period.data(),
                  std::min(std::ssize(period), range.size - at));
    }
  }
}

std::string Workload::find_fault() const {
  std::vector<Content> contents = expected();
  std::ranges::move(given(), std::back_inserter(contents));
  contents.push_back({{Buffer::output, problem_.output_size(rank_), fence},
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
