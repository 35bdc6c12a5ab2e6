#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> classic_algorithms() {
  return {};
}

}  // namespace collbench
