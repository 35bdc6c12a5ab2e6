// What SimGrid calls in each rank.
#include "harness/testbed/sim/roll_call.hpp"

// The program's main(), which cmake/SimGrid.cmake renames.
int collbench_main(int argc, char** argv);

extern "C" int collbench_simulated_main(int argc, char** argv) {
  collbench::RollCall::sign_in();
  collbench::RollCall::sign_out(collbench_main(argc, argv));
  // Any other status would make SimGrid print a line for each rank.
  return 0;
}
