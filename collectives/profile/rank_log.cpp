#include "collectives/profile/rank_log.hpp"

#include <numeric>

#include "collectives/base/random.hpp"

namespace collbench {

std::uint64_t digest_of_members(const std::vector<Rank>& members) {
  std::uint64_t digest = 0;
  for (const Rank member : members) {
    digest = scramble(digest + member + 1);
  }
  return digest;
}

void CallTraits::add(const CallTraits& other) {
  *this = {std::gcd(element_size, other.element_size), commutative && other.commutative,
           in_place || other.in_place, contiguous && other.contiguous};
}

}  // namespace collbench
