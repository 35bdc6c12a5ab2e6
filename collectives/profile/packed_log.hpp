#pragma once

#include <string>
#include <string_view>

#include "collectives/profile/rank_log.hpp"

namespace collbench {

// For sending between ranks of one launch. All logs cross rank 0's link while the program waits to
// end, so a call takes about 12 bytes instead of the 56 that it has in memory.
std::string pack_log(const RankLog& log);
RankLog unpack_log(std::string_view packed);

}  // namespace collbench
