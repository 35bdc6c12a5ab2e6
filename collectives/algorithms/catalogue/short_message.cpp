#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> short_message_algorithms() {
  return {};
}

}  // namespace collbench
