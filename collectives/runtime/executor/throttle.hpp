#pragma once

#include <utility>
#include <vector>

#include "collectives/base/units.hpp"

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
// that takes t at full speed occupies its resource for t / speed. As in the predictor, a message
// passes both its ports at once, so the slower end alone decides how long it takes.
class Throttle {
 public:
  // The speeds repeat over the ranks.
  Throttle(UnthrottledCosts costs, std::vector<double> speeds, Rank rank)
      : costs_{std::move(costs)}, speeds_{std::move(speeds)}, rank_{rank} {}

  // The same rank's throttle in a communicator of these ranks, of which it is one.
  Throttle among(const std::vector<Rank>& members) const;

  // When to post a send that is ready, so that it arrives as its turn on the port ends.
  Time send_posted(Bytes size, Time ready);
  Time receive_done(Bytes size, Rank sender, Time arrived);
  Time combine_done(Bytes size, Time begun);

 private:
  Time slowed(Time full_speed_time, Rank rank) const;
  Time occupy(Time& free_at, Time from, Time full_speed_time) const;

  UnthrottledCosts costs_;
  std::vector<double> speeds_;
  Rank rank_;
  Time send_port_free_{};
  Time receive_port_free_{};
  Time cpu_free_{};
};

}  // namespace collbench
