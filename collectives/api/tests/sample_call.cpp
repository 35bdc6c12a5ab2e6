#include "collectives/api/tests/sample_call.hpp"

#include <algorithm>
#include <stdexcept>

namespace collbench {
namespace {

constexpr int gap_value = -7;

// Reading or writing through it would crash.
template <class Element>
Element* wild_pointer() {
  return reinterpret_cast<Element*>(8);
}

int joined(int left, int right) {
  for (int rest = right; rest > 0; rest /= 10) {
    left *= 10;
  }
  return left + right;
}

template <bool keeps_order>
void reduce_spaced(void* left, void* right, int* count, MPI_Datatype* type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(*type, &lower, &extent);
  const int stride = static_cast<int>(extent / sizeof(int));
  for (int at = 0; at < *count * stride; at += stride) {
    const int one = static_cast<int*>(left)[at];
    int& other = static_cast<int*>(right)[at];
    other = keeps_order ? joined(one, other) : one + other;
  }
}

}  // namespace

SampleCall::SampleCall(Collective collective, MPI_Comm comm, int count, int root, Oddities oddities)
    : spec_{spec_of(collective)}, comm_{comm}, count_{count}, root_{root}, oddities_{oddities} {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &ranks_);
  gives_ = spec_.sources != Sources::root || rank_ == root;
  gets_ = spec_.receivers != Receivers::root || rank_ == root;
  const bool sends_each = spec_.input == Input::block_per_receiver;
  const bool receives_each = spec_.sources == Sources::all && !combines(collective);
  std::vector<int> sent;
  std::vector<int> received;
  for (Rank peer = 0; peer < (sends_each ? ranks_ : 1); ++peer) {
    sent.push_back(ints_between(rank_, sends_each ? peer : root));
  }
  for (Rank peer = 0; peer < (receives_each ? ranks_ : 1); ++peer) {
    received.push_back(ints_between(receives_each ? peer : root, rank_));
  }
  // A reduction has one type for both sides and on all ranks.
  const int way = combines(collective) ? (oddities.spacing ? 2 : 0) : oddities.spacing.value_or(0);
  lay_out(input_, sent, way);
  lay_out(output_, received, combines(collective) || !oddities.spacing ? way : way / 3);
  if (oddities.keeps_order) {
    join_ = create_op(reduce_spaced<true>, /*commutative=*/false);
  } else if (combines(collective) && oddities.spacing) {
    join_ = create_op(reduce_spaced<false>, /*commutative=*/true);
  }

  const auto ignore = [](Buffer& buffer, void* address) {
    buffer.address = address;
    buffer.counts.clear();
    buffer.displacements.clear();
    buffer.types.clear();
  };
  defined_ = output_.memory.size();
  // A reduce_scatter's ranks need not agree, and those without a share have no output.
  const bool opts_out = has_shares(collective) && combines(collective) && received[0] == 0;
  if (oddities.in_place && spec_.in_place == InPlace::optional && gets_ && !opts_out) {
    input_.address = MPI_IN_PLACE;
    if (combines(collective)) {
      output_.memory.resize(input_.memory.size());
      output_.address = output_.memory.data();
    } else {
      ignore(input_, MPI_IN_PLACE);
    }
  }
  if (oddities.in_place && spec_.in_place == InPlace::root_keeps_its_block && gives_) {
    ignore(output_, MPI_IN_PLACE);
  }
  if (!gives_) {
    ignore(input_, wild_pointer<int>());
  }
  if (!gets_) {
    ignore(output_, wild_pointer<int>());
  }
  refill();
}

int SampleCall::ints_between(Rank from, Rank to) const {
  const Rank owner = spec_.input == Input::one_block ? from : to;
  const int key = spec_.sizes == Sizes::by_rank ? owner : from + to;
  return count_ * (oddities_.is_uneven && spec_.sizes != Sizes::equal ? (key + 2) % 3 : 1);
}

int SampleCall::value(Rank from, Rank to, int index) const {
  const int number =
      round_ + index + 101 * from + (spec_.input == Input::one_block ? 0 : 1009 * to);
  return oddities_.keeps_order ? 1 + number % 9 : number;
}

int SampleCall::result(Rank from, int index) const {
  if (!combines(spec_.collective)) {
    return value(from, rank_, index);
  }
  int reduced = 0;
  for (Rank source = 0; source < ranks_; ++source) {
    const int next = value(source, rank_, index);
    reduced = oddities_.keeps_order ? joined(reduced, next) : reduced + next;
  }
  return reduced;
}

void SampleCall::lay_out(Buffer& buffer, const std::vector<int>& sizes, int way) {
  const int blocks = static_cast<int>(sizes.size());
  const bool is_scattered = oddities_.is_scattered && blocks > 1 && spec_.sizes != Sizes::equal &&
                            !combines(spec_.collective);
  for (auto* list : {&buffer.counts, &buffer.displacements, &buffer.starts, &buffer.strides}) {
    list->resize(blocks);
  }
  buffer.types.resize(blocks, MPI_INT);
  int end = 0;
  for (int place = 0; place < blocks; ++place) {
    const int block = is_scattered ? blocks - 1 - place : place;
    const int own_way = (way + (spec_.has_type_per_block && oddities_.spacing ? block : 0)) % 3;
    const int ints_in_type = own_way == 1 && count_ % 2 == 0 ? 2 : 1;
    const int stride = own_way == 2 ? 2 : 1;
    const int extent = ints_in_type * stride;
    if (extent > 1) {
      MPI_Datatype& type = buffer.types[block];
      stride > 1 ? MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type)
                 : MPI_Type_contiguous(2, MPI_INT, &type);
      types_.push_back(commit(type));
    }
    end += is_scattered ? 2 : 0;
    buffer.counts[block] = sizes[block] / ints_in_type;
    buffer.displacements[block] = spec_.has_type_per_block ? end * int{sizeof(int)} : end / extent;
    buffer.starts[block] = end;
    buffer.strides[block] = stride;
    end += sizes[block] * stride;
  }
  buffer.memory.resize(end);
  buffer.address = buffer.memory.data();
}

void SampleCall::refill() {
  ++round_;
  std::ranges::fill(input_.memory, gap_value);
  std::ranges::fill(output_.memory, gap_value);
  wanted_ = output_.memory;
  const bool in_output = input_.address == MPI_IN_PLACE || spec_.in_place == InPlace::always;
  const Buffer& layout = in_output && !combines(spec_.collective) ? output_ : input_;
  std::vector<int>& memory = (in_output ? output_ : input_).memory;
  for (Rank to = 0; gives_ && to < std::ssize(input_.starts); ++to) {
    const bool has_one_block = spec_.input == Input::one_block;
    const int block = has_one_block && layout.starts.size() > 1 ? rank_ : to;
    for (int i = 0; i < ints_between(rank_, has_one_block ? root_ : to); ++i) {
      memory[layout.starts[block] + i * layout.strides[block]] = value(rank_, to, i);
    }
  }
  input_before_ = input_.memory;
  const bool has_output = gets_ && output_.address != MPI_IN_PLACE;
  for (int block = 0; has_output && block < std::ssize(output_.starts); ++block) {
    const Rank from = spec_.sources == Sources::root ? root_ : block;
    for (int i = 0; i < ints_between(from, rank_); ++i) {
      wanted_[output_.starts[block] + i * output_.strides[block]] = result(from, i);
    }
  }
}

bool SampleCall::is_right() const {
  return input_.memory == input_before_ &&
         std::equal(wanted_.data(), wanted_.data() + defined_, output_.memory.data());
}

// clang-format off
#define SAMPLE_LIST(list) ((list).empty() ? wild_pointer<decltype(list)::value_type>() : (list).data())
#define SAMPLE_TYPE(side) ((side).types.empty() ? MPI_DATATYPE_NULL : (side).types[0])
#define SAMPLE_ONE(side) (side).address, (side).counts.empty() ? -1 : (side).counts[0], SAMPLE_TYPE(side)
#define SAMPLE_LISTS(side) (side).address, SAMPLE_LIST(side.counts), SAMPLE_LIST(side.displacements)
#define SAMPLE_V(side) SAMPLE_LISTS(side), SAMPLE_TYPE(side)
#define SAMPLE_W(side) SAMPLE_LISTS(side), SAMPLE_LIST(side.types)
#define SAMPLE_REDUCE(count) \
  input_.address, output_.address, count, input_.types[0], join_ ? join_->get() : MPI_SUM

// The library's functions and PlannedCall's have the same names and parameters.
#define SAMPLE_DISPATCH(in) \
  switch (spec_.collective) { \
    case Collective::bcast: \
      return in::bcast(SAMPLE_ONE(output_), root_, comm_); \
    case Collective::gather: \
      return in::gather(SAMPLE_ONE(input_), SAMPLE_ONE(output_), root_, comm_); \
    case Collective::gatherv: \
      return in::gatherv(SAMPLE_ONE(input_), SAMPLE_V(output_), root_, comm_); \
    case Collective::reduce: \
      return in::reduce(SAMPLE_REDUCE(count_), root_, comm_); \
    case Collective::allreduce: \
      return in::allreduce(SAMPLE_REDUCE(count_), comm_); \
    case Collective::alltoallv: \
      return in::alltoallv(SAMPLE_V(input_), SAMPLE_V(output_), comm_); \
    case Collective::scatter: \
      return in::scatter(SAMPLE_ONE(input_), SAMPLE_ONE(output_), root_, comm_); \
    case Collective::scatterv: \
      return in::scatterv(SAMPLE_V(input_), SAMPLE_ONE(output_), root_, comm_); \
    case Collective::allgather: \
      return in::allgather(SAMPLE_ONE(input_), SAMPLE_ONE(output_), comm_); \
    case Collective::allgatherv: \
      return in::allgatherv(SAMPLE_ONE(input_), SAMPLE_V(output_), comm_); \
    case Collective::alltoall: \
      return in::alltoall(SAMPLE_ONE(input_), SAMPLE_ONE(output_), comm_); \
    case Collective::alltoallw: \
      return in::alltoallw(SAMPLE_W(input_), SAMPLE_W(output_), comm_); \
    case Collective::reduce_scatter: \
      return in::reduce_scatter(SAMPLE_REDUCE(input_.counts.data()), comm_); \
    case Collective::reduce_scatter_block: \
      return in::reduce_scatter_block(SAMPLE_REDUCE(count_), comm_); \
    default: \
      throw std::logic_error{"the library does not offer it"}; \
  }
// clang-format on

int SampleCall::call() {
  SAMPLE_DISPATCH(collbench);
}

PlannedCall SampleCall::plan() {
  SAMPLE_DISPATCH(PlannedCall);
}

}  // namespace collbench
