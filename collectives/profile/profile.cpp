#include "collectives/profile/profile.hpp"

#include <bit>

namespace collbench {

Bytes size_class_of(Bytes size) {
  return static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(size)));
}

Problem problem_of(const ProfileCell& cell, const ProfiledCall& sample) {
  const auto ranks = static_cast<int>(sample.arrivals.size());
  Problem problem{cell.collective,  ranks,        sample.root, sample.size, cell.element_size,
                  cell.commutative, cell.in_place};
  if (has_traffic(cell.collective)) {
    problem.traffic = std::make_shared<Traffic>(ranks, sample.transfers);
  } else if (has_shares(cell.collective)) {
    problem.shares = std::make_shared<Shares>(sample.shares);
  }
  return problem;
}

}  // namespace collbench
