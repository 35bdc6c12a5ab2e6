#include "collectives/runtime/native/native.hpp"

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

}  // namespace

std::unique_ptr<Runnable> make_native(const Problem& problem, const Communicator& communicator) {
  return std::make_unique<Native>(problem, communicator);
}

}  // namespace collbench
