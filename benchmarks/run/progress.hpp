#pragma once

#include <chrono>
#include <string>

namespace collbench {

// "40 s", "12 min", "2.5 h".
std::string roughly(double seconds);

// Says on stderr, at most every few seconds, how far a run is and how long it has left.
class Progress {
 public:
  explicit Progress(std::size_t cases) : cases_{cases} {}

  void begin_cell(std::string title, std::size_t cases);
  // `done` is the share of the current cell.
  void update(double done);

 private:
  // The user's time, also in a simulation.
  using Clock = std::chrono::steady_clock;

  std::size_t cases_;
  std::size_t cases_before_ = 0;
  std::size_t cases_in_cell_ = 0;
  std::string title_;
  Clock::time_point begun_;
  Clock::time_point last_line_;
};

}  // namespace collbench
