#include "collectives/runtime/native.hpp"

#include <algorithm>
#include <vector>

namespace collbench {
namespace {

struct Layout {
  std::vector<int> counts;
  std::vector<int> offsets;
};

Layout layout_of(std::span<const Block> blocks, int ranks) {
  Layout layout{std::vector<int>(ranks), std::vector<int>(ranks)};
  for (const auto& [peer, offset, size] : blocks) {
    layout.counts[peer] = to_count(size);
    layout.offsets[peer] = to_count(offset);
  }
  return layout;
}

class Native final : public Runnable {
 public:
  Native(const Problem& problem, const Communicator& communicator)
      : collective_{problem.collective},
        root_{problem.root},
        in_place_{problem.is_in_place(communicator.rank())},
        communicator_{communicator.handle()} {
    const Rank rank = communicator.rank();
    if (!has_traffic(collective_)) {
      count_ = to_count(problem.bytes / (combines(collective_) ? problem.element_size : 1));
      return;
    }
    to_count(communicator.max(std::max(problem.input_size(rank), problem.output_size(rank))));
    count_ = to_count(problem.input_size(rank));
    sent_ = layout_of(problem.traffic->sent_by(rank), problem.ranks);
    received_ = layout_of(problem.traffic->received_by(rank), problem.ranks);
  }

  void run(const Call& call) override {
    check_mpi(call_library(in_place_ ? MPI_IN_PLACE : call.input, call));
  }

 private:
  int call_library(const void* input, const Call& call) const {
    switch (collective_) {
      case Collective::bcast:
        return PMPI_Bcast(call.output, count_, MPI_BYTE, root_, communicator_);
      case Collective::gather:
        return PMPI_Gather(input, count_, MPI_BYTE, call.output, count_, MPI_BYTE, root_,
                           communicator_);
      case Collective::gatherv:
        return PMPI_Gatherv(input, count_, MPI_BYTE, call.output, received_.counts.data(),
                            received_.offsets.data(), MPI_BYTE, root_, communicator_);
      case Collective::reduce:
        return PMPI_Reduce(input, call.output, count_, call.type, call.op, root_, communicator_);
      case Collective::allreduce:
        return PMPI_Allreduce(input, call.output, count_, call.type, call.op, communicator_);
      case Collective::alltoallv:
        return PMPI_Alltoallv(input, sent_.counts.data(), sent_.offsets.data(), MPI_BYTE,
                              call.output, received_.counts.data(), received_.offsets.data(),
                              MPI_BYTE, communicator_);
      case Collective::barrier:
        return PMPI_Barrier(communicator_);
      case Collective::scatter:
        return PMPI_Scatter(input, count_, MPI_BYTE, call.output, count_, MPI_BYTE, root_,
                            communicator_);
      case Collective::allgather:
        return PMPI_Allgather(input, count_, MPI_BYTE, call.output, count_, MPI_BYTE,
                              communicator_);
      case Collective::alltoall:
        return PMPI_Alltoall(input, count_, MPI_BYTE, call.output, count_, MPI_BYTE, communicator_);
      case Collective::pingpong:
      case Collective::overlap:
        break;
    }
    return MPI_ERR_ARG;
  }

  Collective collective_;
  Rank root_;
  bool in_place_;
  MPI_Comm communicator_;
  int count_ = 0;
  Layout sent_;
  Layout received_;
};

}  // namespace

std::unique_ptr<Runnable> make_native(const Problem& problem, const Communicator& communicator) {
  return std::make_unique<Native>(problem, communicator);
}

}  // namespace collbench
