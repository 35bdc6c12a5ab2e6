#pragma once

#include <string>
#include <vector>

#include "collectives/profile/profile.hpp"
#include "collectives/selection/tuning.hpp"

namespace collbench {

// Calls that are timed together: one, or several back to back.
struct CallSequence {
  // By communicator of the cell's set. One that has no such calls stays idle.
  std::vector<std::vector<Problem>> calls;
  // How late each rank of the job begins, in each of the sampled calls. Turns take the rows in
  // order, so that no single call's arrivals decide a rule.
  std::vector<std::vector<Time>> arrivals;
  // How long a rank has been outside MPI's collectives when it begins.
  Time gap{};
  // How often the program does as much.
  double weight = 1;
};

// What gets one rule: a collective on a set of communicators, in a range of sizes.
struct ProgramCell {
  // All but the variant.
  Rule scope;
  std::string title;
  std::vector<CallSequence> sequences;
  // One of the calls that take the most time, and its communicator's place in the set.
  Problem typical_call;
  std::size_t typical_communicator = 0;
  // The program's time in these calls, without its waiting for late ranks.
  Time time{};
  Time time_of_sequences{};
  // What a rule must save of that.
  Time min_saving{};
  std::int64_t calls = 0;
  // How many plans the program needs for each that the sequences need.
  double plans_per_sampled_plan = 1;
  bool counts_change = false;
  // The program holds its ranks together between two calls, so that these cannot overlap.
  bool is_separated = false;
};

struct ProgramCells {
  std::vector<CommunicatorSet> communicators;
  // Those with the most time first.
  std::vector<ProgramCell> cells;
};

// The cells that hold most of the time that the preload could shorten.
ProgramCells cells_that_matter(const Profile& profile);

}  // namespace collbench
