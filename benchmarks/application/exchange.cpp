#include "exchange.hpp"

#include <climits>
#include <map>
#include <stdexcept>

namespace application {
namespace {

constexpr int hot_ranks = 2;
constexpr int cold_share = 8;

}  // namespace

void Exchange::Blocks::add(int count) {
  counts.push_back(count);
  starts.push_back(total);
  total += count;
}

Exchange::Exchange(const std::string& collective, std::int64_t bytes, MPI_Comm comm)
    : count_{static_cast<int>(bytes / sizeof(double))}, comm_{comm} {
  using enum Kind;
  const std::map<std::string, Kind> kinds{{"bcast", bcast},         {"gather", gather},
                                          {"gatherv", gatherv},     {"reduce", reduce},
                                          {"allreduce", allreduce}, {"alltoallv", alltoallv}};
  kind_ = kinds.at(collective);
  PMPI_Comm_rank(comm, &rank_);
  PMPI_Comm_size(comm, &ranks_);
  const bool has_many_blocks = kind_ == gather || kind_ == gatherv || kind_ == alltoallv;
  if (has_many_blocks && count_ > INT_MAX / ranks_) {
    throw std::invalid_argument("the size is too large for so many ranks");
  }
  for (int to = 0; to < (kind_ == alltoallv ? ranks_ : 1); ++to) {
    sent_.add(kind_ == bcast ? 0 : count_between(rank_, to));
  }
  const bool receives = rank_ == 0 || kind_ == bcast || kind_ == allreduce || kind_ == alltoallv;
  for (int from = 0; receives && from < (has_many_blocks ? ranks_ : 1); ++from) {
    received_.add(count_between(from, rank_));
  }
  input_.resize(sent_.total);
  output_.resize(received_.total, -1);
}

int Exchange::count_between(int from, int to) const {
  const bool is_cold = (kind_ == Kind::alltoallv && to >= hot_ranks) ||
                       (kind_ == Kind::gatherv && from >= hot_ranks);
  return is_cold ? count_ / cold_share : count_;
}

// Whole numbers, so sums are exact in any order.
double Exchange::value(int from, int to, int index) const {
  return index + round_ + 1e7 * from + (kind_ == Kind::alltoallv ? 1e11 * to : 0);
}

void Exchange::refill() {
  ++round_;
  for (int to = 0; to < std::ssize(sent_.counts); ++to) {
    for (int i = 0; i < sent_.counts[to]; ++i) {
      input_[sent_.starts[to] + i] = value(rank_, to, i);
    }
  }
  for (int i = 0; kind_ == Kind::bcast && rank_ == 0 && i < count_; ++i) {
    output_[i] = value(0, 0, i);
  }
}

bool Exchange::is_right() const {
  const bool sums = kind_ == Kind::reduce || kind_ == Kind::allreduce;
  bool right = true;
  for (int from = 0; from < std::ssize(received_.counts); ++from) {
    for (int i = 0; i < received_.counts[from]; ++i) {
      const double wanted =
          sums ? (value(0, 0, i) + value(ranks_ - 1, 0, i)) * ranks_ / 2 : value(from, rank_, i);
      right &= output_[received_.starts[from] + i] == wanted;
    }
  }
  return right;
}

void Exchange::call(EntryPoint entry_point) {
  const bool direct = entry_point == EntryPoint::library;
  double* const in = input_.data();
  double* const out = output_.data();
  switch (kind_) {
    case Kind::bcast:
      (direct ? PMPI_Bcast : MPI_Bcast)(out, count_, MPI_DOUBLE, 0, comm_);
      return;
    case Kind::gather:
      (direct ? PMPI_Gather : MPI_Gather)(in, count_, MPI_DOUBLE, out, count_, MPI_DOUBLE, 0,
                                          comm_);
      return;
    case Kind::gatherv:
      (direct ? PMPI_Gatherv : MPI_Gatherv)(in, sent_.total, MPI_DOUBLE, out,
                                            received_.counts.data(), received_.starts.data(),
                                            MPI_DOUBLE, 0, comm_);
      return;
    case Kind::reduce:
      (direct ? PMPI_Reduce : MPI_Reduce)(in, out, count_, MPI_DOUBLE, MPI_SUM, 0, comm_);
      return;
    case Kind::allreduce:
      (direct ? PMPI_Allreduce : MPI_Allreduce)(in, out, count_, MPI_DOUBLE, MPI_SUM, comm_);
      return;
    case Kind::alltoallv:
      (direct ? PMPI_Alltoallv : MPI_Alltoallv)(in, sent_.counts.data(), sent_.starts.data(),
                                                MPI_DOUBLE, out, received_.counts.data(),
                                                received_.starts.data(), MPI_DOUBLE, comm_);
      return;
  }
}

}  // namespace application
