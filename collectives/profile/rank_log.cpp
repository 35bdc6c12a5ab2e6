#include "collectives/profile/rank_log.hpp"

#include <numeric>

#include "collectives/base/random.hpp"

namespace collbench {
namespace {

// `carry` moves bytes one way or the other. A list's length goes before its items.
template <class Value>
void carry_part(Value& value, const auto& carry) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    carry(&value, sizeof value);
  } else if constexpr (requires { value.totals; }) {
    carry_part(value.totals, carry);
    carry_part(value.calls, carry);
    carry_part(value.counts, carry);
  } else if constexpr (requires { value.times; }) {
    carry_part(value.times, carry);
    carry_part(value.series, carry);
    carry_part(value.communicators, carry);
  } else {
    std::size_t length = value.size();
    carry(&length, sizeof length);
    if constexpr (!std::is_const_v<Value>) {
      value.resize(length);
    }
    for (auto& item : value) {
      carry_part(item, carry);
    }
  }
}

}  // namespace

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

std::string pack_log(const RankLog& log) {
  std::string packed;
  carry_part(log, [&](const void* part, std::size_t size) {
    packed.append(static_cast<const char*>(part), size);
  });
  return packed;
}

RankLog unpack_log(std::string_view packed) {
  RankLog log;
  carry_part(log, [&](void* part, std::size_t size) {
    packed.remove_prefix(packed.copy(static_cast<char*>(part), size));
  });
  return log;
}

}  // namespace collbench
