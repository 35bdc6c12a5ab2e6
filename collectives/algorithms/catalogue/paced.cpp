#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> paced_algorithms() {
  return {};
}

}  // namespace collbench
