#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> long_message_algorithms() {
  return {};
}

}  // namespace collbench
