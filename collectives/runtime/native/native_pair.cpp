#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/native/native.hpp"

namespace collbench {
namespace {

class NativePair final : public Runnable {
 public:
  NativePair(const Problem& problem, const Communicator& communicator, Time compute)
      : echoes_{is_round_trip(problem.collective)},
        rank_{communicator.rank()},
        root_{problem.root},
        partner_{problem.partner()},
        count_{to_count(problem.bytes)},
        compute_{compute},
        communicator_{communicator.handle()} {}

  void run(const Call& call) override {
    if (rank_ == partner_) {
      receive(call.output, root_);
      if (echoes_) {
        send(call.output, root_);
      }
    } else if (rank_ == root_ && echoes_) {
      send(call.input, partner_);
      receive(call.output, partner_);
    } else if (rank_ == root_) {
      send_while_computing(call.input);
    }
  }

 private:
  void send(const void* data, Rank to) const {
    check_mpi(PMPI_Send(data, count_, MPI_BYTE, to, 0, communicator_));
  }

  void receive(void* data, Rank from) const {
    check_mpi(PMPI_Recv(data, count_, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE));
  }

  void send_while_computing(const void* data) const {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(PMPI_Isend(data, count_, MPI_BYTE, partner_, 0, communicator_, &request));
    spin_until(now() + compute_);
    check_mpi(PMPI_Wait(&request, MPI_STATUS_IGNORE));
  }

  bool echoes_;
  Rank rank_;
  Rank root_;
  Rank partner_;
  int count_;
  Time compute_;
  MPI_Comm communicator_;
};

}  // namespace

std::unique_ptr<Runnable> make_native_pair(const Problem& problem, const Communicator& communicator,
                                           Time compute) {
  require_partner(problem);
  return std::make_unique<NativePair>(problem, communicator, compute);
}

}  // namespace collbench
