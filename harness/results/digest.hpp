#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "collectives/base/random.hpp"

namespace collbench {

// A short name for a text. Result files hold these, so it must never change.
inline std::string digest_of(std::string_view text) {
  std::uint64_t state = text.size();
  for (const unsigned char letter : text) {
    state = scramble(state + letter);
  }
  return fmt::format("{:016x}", state);
}

}  // namespace collbench
