#include "collectives/runtime/native/native.hpp"

#include <fmt/core.h>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/native/library_calls.hpp"
#include "collectives/runtime/native/packed_arguments.hpp"

namespace collbench {
namespace {

class Native final : public Runnable {
 public:
  Native(const Problem& problem, const Communicator& communicator)
      : arguments_{problem, communicator} {}

  void run(const Call& call) override { check_mpi(call_library(arguments_.for_call(call))); }

 private:
  PackedArguments arguments_;
};

// A non-blocking or a persistent call.
class NativeRequest final : public Runnable {
 public:
  NativeRequest(const Problem& problem, const Communicator& communicator, CallMode mode)
      : arguments_{problem, communicator},
        calls_{library_call_of(problem.collective)},
        is_persistent_{mode == CallMode::persistent} {}

  void bind(const Call& call) override {
    if (is_persistent_) {
      check_mpi(calls_.persistent(arguments_.for_call(call), &request_));
      persistent_request_.emplace(request_);
    }
  }

  void run(const Call& call) override {
    start(call);
    wait();
  }

  void start(const Call& call) override {
    check_mpi(is_persistent_ ? PMPI_Start(&request_)
                             : calls_.nonblocking(arguments_.for_call(call), &request_));
  }

  bool test() override {
    int is_done = 0;
    check_mpi(PMPI_Test(&request_, &is_done, MPI_STATUS_IGNORE));
    return is_done != 0;
  }

  void wait() override { check_mpi(PMPI_Wait(&request_, MPI_STATUS_IGNORE)); }

 private:
  PackedArguments arguments_;
  const LibraryCall& calls_;
  bool is_persistent_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::optional<Owned<MPI_Request, PMPI_Request_free>> persistent_request_;
};

}  // namespace

bool library_has_call(Collective collective, CallMode mode) {
  const LibraryCall& calls = library_call_of(collective);
  if (mode == CallMode::blocking) {
    return calls.blocking != nullptr;
  }
  return (mode == CallMode::persistent ? calls.persistent : calls.nonblocking) != nullptr;
}

std::unique_ptr<Runnable> make_native(const Problem& problem, const Communicator& communicator,
                                      CallMode mode) {
  if (!library_has_call(problem.collective, mode)) {
    throw Unsupported(fmt::format("this MPI library has no {} collectives", name_of(mode)));
  }
  if (mode == CallMode::blocking) {
    return std::make_unique<Native>(problem, communicator);
  }
  return std::make_unique<NativeRequest>(problem, communicator, mode);
}

}  // namespace collbench
