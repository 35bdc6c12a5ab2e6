#include "exchange.hpp"

#include <algorithm>
#include <climits>
#include <stdexcept>

namespace application {
namespace {

constexpr int hot_ranks = 2;
constexpr int small_block_divisor = 8;

// A broadcast's root has its block in its output.
bool has_one_buffer(const CallSpec& spec) {
  return spec.from_root_only && !spec.has_block_per_receiver;
}

}  // namespace

Exchange::Exchange(const std::string& collective, std::int64_t bytes, MPI_Comm comm)
    : spec_{*find_call(collective)},
      buffers_{.count = static_cast<int>(bytes / sizeof(double)), .comm = comm} {
  PMPI_Comm_rank(comm, &rank_);
  PMPI_Comm_size(comm, &ranks_);
  const int blocks_given = spec_.has_block_per_receiver ? ranks_ : 1;
  const int blocks_taken = spec_.from_root_only || spec_.sums ? 1 : ranks_;
  if (buffers_.count > INT_MAX / std::max(blocks_given, blocks_taken)) {
    throw std::invalid_argument("the size is too large for so many ranks");
  }
  const bool gives = !has_one_buffer(spec_) && (rank_ == 0 || !spec_.from_root_only);
  for (int to = 0; gives && to < blocks_given; ++to) {
    buffers_.sent.add(count_between(rank_, to));
  }
  const bool takes = rank_ == 0 || !spec_.to_root_only;
  for (int from = 0; takes && from < blocks_taken; ++from) {
    buffers_.received.add(count_between(from, rank_));
  }
}

int Exchange::count_between(int from, int to) const {
  const bool is_small = (spec_.small_blocks == SmallBlocks::receivers && to >= hot_ranks) ||
                        (spec_.small_blocks == SmallBlocks::senders && from >= hot_ranks);
  return is_small ? buffers_.count / small_block_divisor : buffers_.count;
}

// Whole numbers, so sums are exact in any order.
double Exchange::value(int from, int to, int index) const {
  return index + round_ + 1e7 * from + (spec_.has_block_per_receiver ? 1e9 * to : 0);
}

void Exchange::refill() {
  ++round_;
  Blocks& given = has_one_buffer(spec_) && rank_ == 0 ? buffers_.received : buffers_.sent;
  for (int to = 0; to < std::ssize(given.counts); ++to) {
    for (int i = 0; i < given.counts[to]; ++i) {
      given.data[given.starts[to] + i] = value(rank_, to, i);
    }
  }
}

bool Exchange::is_right() const {
  const Blocks& taken = buffers_.received;
  bool right = true;
  for (int from = 0; from < std::ssize(taken.counts); ++from) {
    for (int i = 0; i < taken.counts[from]; ++i) {
      const double wanted = spec_.sums
                                ? (value(0, rank_, i) + value(ranks_ - 1, rank_, i)) * ranks_ / 2
                                : value(from, rank_, i);
      right &= taken.data[taken.starts[from] + i] == wanted;
    }
  }
  return right;
}

}  // namespace application
