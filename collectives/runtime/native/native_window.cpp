#include <vector>

#include "collectives/runtime/native/native.hpp"

namespace collbench {
namespace {

class NativeWindow final : public Runnable {
 public:
  NativeWindow(const Problem& problem, const Communicator& communicator, std::int64_t window)
      : peer_{communicator.rank() == problem.root ? problem.partner() : problem.root},
        count_{to_count(problem.bytes)},
        receives_{problem.is_receiver(communicator.rank()) ? window : 0},
        requests_(receives_ + (problem.is_source(communicator.rank()) ? window : 0)),
        // MPI forbids two pending receives into one buffer. Pages are touched only once admitted.
        earlier_messages_{std::make_unique_for_overwrite<std::byte[]>(receives_ * count_)},
        communicator_{communicator.handle()} {}

  void run(const Call& call) override {
    for (std::int64_t i = 0; i < receives_; ++i) {
      void* const place = i + 1 < receives_ ? earlier_messages_.get() + i * count_ : call.output;
      check_mpi(PMPI_Irecv(place, count_, MPI_BYTE, peer_, 0, communicator_, &requests_[i]));
    }
    for (std::int64_t i = receives_; i < std::ssize(requests_); ++i) {
      check_mpi(PMPI_Isend(call.input, count_, MPI_BYTE, peer_, 0, communicator_, &requests_[i]));
    }
    check_mpi(PMPI_Waitall(to_count(std::ssize(requests_)), requests_.data(), MPI_STATUSES_IGNORE));
  }

 private:
  Rank peer_;
  int count_;
  std::int64_t receives_;
  std::vector<MPI_Request> requests_;
  std::unique_ptr<std::byte[]> earlier_messages_;
  MPI_Comm communicator_;
};

}  // namespace

std::unique_ptr<Runnable> make_native_window(const Problem& problem,
                                             const Communicator& communicator,
                                             std::int64_t window) {
  return std::make_unique<NativeWindow>(problem, communicator, window);
}

}  // namespace collbench
