#pragma once

#include <string>

#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {

// Where the choice is to run, which decides what may be chosen.
enum class SelectionMode {
  // Ours, or `native`.
  application,
  // All its ranks can force Open MPI's algorithms, which a file from version 2 on may ask for.
  forcing_application,
  // The library's algorithms can be forced by any file.
  benchmark,
  // Only what a throttle slows.
  throttled,
};

struct Choice {
  Variant variant;
  // "tuning", "model", or "default" where no rule applies and the model is not asked.
  std::string basis;
};

// The variant of the tuning's first rule that covers the call, else the cost model's favourite,
// which is `native` unless that is clearly beaten or the tuning does not ask the model. Never one
// that refuses the problem.
//
// A pure function, so ranks that pass the same get the same. `platform` is the communicator's,
// the traffic must hold all counts, and `tuning` may be null.
Choice make_choice(const Problem& problem, const Platform& platform, const Tuning* tuning,
                   SelectionMode mode);

inline Variant choose_variant(const Problem& problem, const Platform& platform,
                              const Tuning* tuning,
                              SelectionMode mode = SelectionMode::application) {
  return make_choice(problem, platform, tuning, mode).variant;
}

// Whether that choice would be the cost model's, which takes far longer than a rule's.
bool is_left_to_model(const Problem& problem, const Platform& platform, const Tuning& tuning,
                      SelectionMode mode);

// Those that may decide a call on a communicator with this platform, in the file's order.
std::vector<const Rule*> rules_for(const Tuning& tuning, const Platform& platform);

// A rank's speed class, counted from 1 for the fastest.
int speed_class_of(const Platform& platform, Rank rank);

}  // namespace collbench
