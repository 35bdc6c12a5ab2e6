// GoogleTest under mpirun: rank 0 reports as usual, the others only their failures, and all exit
// with the same status.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "collectives/runtime/native/forced.hpp"

namespace collbench {
namespace {

class FailuresOnly final : public testing::EmptyTestEventListener {
 public:
  explicit FailuresOnly(Rank rank) : rank_{rank} {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) {
      fmt::print(stderr, "rank {}: {}:{}: {}\n", rank_,
                 result.file_name() == nullptr ? "" : result.file_name(), result.line_number(),
                 result.message());
    }
  }

 private:
  Rank rank_;
};

bool run_tests() {
  const Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  set_oversubscribed(detect_oversubscription(world));
  if (!world.is_first()) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
    listeners.Append(new FailuresOnly{world.rank()});
  }
  return !world.any(RUN_ALL_TESTS() != 0);
}

}  // namespace
}  // namespace collbench

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  bool passed = false;
  {
    const collbench::ForcingSession forcing;
    MPI_Init(&argc, &argv);
    passed = collbench::run_tests();
  }
  MPI_Finalize();
  return passed ? 0 : 1;
}
