#include "collectives/runtime/executor/throttle.hpp"

#include <algorithm>

namespace collbench {

Time CostCurve::operator()(Bytes size) const {
  const auto above = std::ranges::upper_bound(points, size, {}, &Point::size);
  const Point low = above == points.end() ? Point{0, {}} : above[-1];
  const Point high = above == points.end() ? points.back() : *above;
  const double share =
      static_cast<double>(size - low.size) / static_cast<double>(high.size - low.size);
  return low.time + from_us(share * to_us(high.time - low.time));
}

Throttle Throttle::among(const std::vector<Rank>& members) const {
  std::vector<double> speeds;
  std::ranges::transform(members, std::back_inserter(speeds),
                         [&](Rank member) { return speeds_[member % speeds_.size()]; });
  return {costs_, speeds, static_cast<Rank>(std::ranges::find(members, rank_) - members.begin())};
}

Time Throttle::slowed(Time full_speed_time, Rank rank) const {
  return from_us(to_us(full_speed_time) / speeds_[rank % speeds_.size()]);
}

Time Throttle::occupy(Time& free_at, Time from, Time full_speed_time) const {
  free_at = std::max(free_at, from) + slowed(full_speed_time, rank_);
  return free_at;
}

Time Throttle::send_posted(Bytes size, Time ready) {
  const Time real = costs_.message(size);
  return occupy(send_port_free_, ready, real) - real;
}

Time Throttle::receive_done(Bytes size, Rank sender, Time arrived) {
  const Time real = costs_.message(size);
  const Time first_byte_sent = arrived - slowed(real, sender);
  return std::max(arrived, occupy(receive_port_free_, first_byte_sent, real));
}

Time Throttle::combine_done(Bytes size, Time begun) {
  return occupy(cpu_free_, begun, costs_.combine(size));
}

}  // namespace collbench
