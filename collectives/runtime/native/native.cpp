#include "collectives/runtime/native/native.hpp"

#include <algorithm>
#include <vector>

#include "collectives/runtime/native/library_calls.hpp"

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

// Blocks go to the library as bytes, and a reduction's as elements of the call's type.
class Native final : public Runnable {
 public:
  Native(const Problem& problem, const Communicator& communicator)
      : arguments_{.collective = problem.collective,
                   .send = {.type = MPI_BYTE},
                   .receive = {.type = MPI_BYTE},
                   .root = problem.root,
                   .comm = communicator.handle()},
        combines_{combines(problem.collective)},
        in_place_{problem.is_in_place(communicator.rank())} {
    const Rank rank = communicator.rank();
    Side& send = arguments_.send;
    Side& receive = arguments_.receive;
    if (!has_traffic(problem.collective)) {
      send.count = receive.count = to_count(problem.bytes / (combines_ ? problem.element_size : 1));
      return;
    }
    to_count(communicator.max(std::max(problem.input_size(rank), problem.output_size(rank))));
    sent_ = layout_of(problem.traffic->sent_by(rank), problem.ranks);
    received_ = layout_of(problem.traffic->received_by(rank), problem.ranks);
    send = {nullptr, to_count(problem.input_size(rank)), MPI_BYTE, sent_.counts.data(),
            sent_.offsets.data()};
    receive = {nullptr, to_count(problem.output_size(rank)), MPI_BYTE, received_.counts.data(),
               received_.offsets.data()};
  }

  void run(const Call& call) override {
    arguments_.send.buffer = in_place_ ? MPI_IN_PLACE : call.input;
    arguments_.receive.buffer = call.output;
    if (combines_) {
      arguments_.send.type = call.type;
      arguments_.op = call.op;
    }
    check_mpi(call_library(arguments_));
  }

 private:
  Arguments arguments_;
  bool combines_;
  bool in_place_;
  Layout sent_;
  Layout received_;
};

}  // namespace

std::unique_ptr<Runnable> make_native(const Problem& problem, const Communicator& communicator) {
  return std::make_unique<Native>(problem, communicator);
}

}  // namespace collbench
