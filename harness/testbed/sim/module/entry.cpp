// What SimGrid calls in each rank.
#include <vector>

#include "harness/testbed/sim/exit_statuses.hpp"

// The program's main(), which cmake/SimGrid.cmake renames.
int collbench_main(int argc, char** argv);

extern "C" int collbench_simulated_main(int argc, char** argv) {
  collbench::ExitStatuses::note_start();
  std::vector<char*> words{argv[0]};
  for (int i = 1; i < argc; ++i) {
    words.push_back(argv[i] + 1);  // Past the prefix that hid it from SimGrid.
  }
  words.push_back(nullptr);
  collbench::ExitStatuses::note_status(collbench_main(argc, words.data()));
  // Any other status would make SimGrid print a line for each rank.
  return 0;
}
