#include "benchmarks/run/progress.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "collectives/base/text.hpp"

namespace collbench {

using namespace std::chrono_literals;

std::string roughly(double seconds) {
  if (seconds >= 6000) {
    return fmt::format("{:.1f} h", seconds / 3600);
  }
  return seconds < 100 ? fmt::format("{:.0f} s", std::ceil(seconds))
                       : fmt::format("{:.0f} min", seconds / 60);
}

void Progress::begin_cell(std::string title, std::size_t cases) {
  title_ = std::move(title);
  cases_before_ += std::exchange(cases_in_cell_, cases);
  if (cases_before_ == 0) {
    begun_ = last_line_ = Clock::now();
    fmt::print(stderr, "[  0%] {}, starting with {}\n", counted(cases_, "case"), title_);
  }
}

void Progress::update(double done) {
  const double share =
      (static_cast<double>(cases_before_) + done * static_cast<double>(cases_in_cell_)) /
      static_cast<double>(cases_);
  const Clock::time_point time = Clock::now();
  // Lines get rarer as a run gets longer, to keep a batch job's log short.
  if (share <= 0 || time - last_line_ < 2s + (time - begun_) / 10) {
    return;
  }
  last_line_ = time;
  const double seconds = std::chrono::duration<double>{time - begun_}.count();
  fmt::print(stderr, "[{:3.0f}%] {}, about {} left\n", std::floor(100 * share), title_,
             roughly(seconds * (1 - share) / share));
}

}  // namespace collbench
