#pragma once

#include <utility>
#include <vector>

#include "collectives/schedule/units.hpp"

namespace collbench {

// Time against size, in straight lines between measured points and in proportion beyond them.
struct CostCurve {
  struct Point {
    Bytes size;
    Time time;
  };
  // By rising size, the first at 0.
  std::vector<Point> points;

  Time operator()(Bytes size) const;
};

struct UnthrottledCosts {
  CostCurve message;
  CostCurve combine;
};

// Makes a rank look slower. It has one send port, one receive port and one CPU, and an operation
// that takes t at full speed occupies its resource for t / speed.
class Throttle {
 public:
  Throttle(UnthrottledCosts costs, double speed) : costs_{std::move(costs)}, speed_{speed} {}

  // When to post a send that is ready, so that it arrives as its turn on the port ends.
  Time send_posted(Bytes size, Time ready);
  Time receive_done(Bytes size, Time arrived);
  Time combine_done(Bytes size, Time begun);

 private:
  Time occupy(Time& free_at, Time from, Time full_speed_time) const;

  UnthrottledCosts costs_;
  double speed_;
  Time send_port_free_{};
  Time receive_port_free_{};
  Time cpu_free_{};
};

}  // namespace collbench
