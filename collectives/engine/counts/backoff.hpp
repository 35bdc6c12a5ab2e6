#pragma once

#include <algorithm>
#include <cstdint>

namespace collbench {

// Decides whether the ranks even compare their counts, which takes a small collective. All ranks
// feed it the same history, so all get the same answers.
class Backoff {
 public:
  static constexpr int usual_tries = 16;
  static constexpr int max_tries = 1024;

  // The first pause comes after so many comparisons in a row that were not paid for.
  explicit Backoff(int tries = usual_tries) : tries_{tries}, tries_left_{tries} {}

  bool skips_this_call() {
    if (pause_left_ == 0) {
      return false;
    }
    --pause_left_;
    return true;
  }

  // For how many comparisons the call that followed one has paid. A long call thus keeps the ranks
  // comparing through the short ones around it.
  void record(std::int64_t paid_for) {
    if (paid_for > 0) {
      const auto earned = static_cast<int>(std::clamp<std::int64_t>(paid_for, tries_, max_tries));
      tries_left_ = std::max(tries_left_, earned);
      next_pause_ = min_pause;
    } else if (--tries_left_ == 0) {
      tries_left_ = tries_after_pause;
      pause_left_ = next_pause_;
      next_pause_ = std::min(2 * next_pause_, max_pause);
    }
  }

 private:
  static constexpr int tries_after_pause = 4;
  static constexpr int min_pause = 16;
  static constexpr int max_pause = 4096;

  int tries_;
  int tries_left_;
  int pause_left_ = 0;
  int next_pause_ = min_pause;
};

}  // namespace collbench
