#include "collectives/schedule/matrix_text.hpp"

namespace collbench {

std::string format_matrix(const Traffic& traffic) {
  std::string text;
  for (Rank from = 0; from < traffic.ranks(); ++from) {
    for (Rank to = 0; to < traffic.ranks(); ++to) {
      text += std::to_string(traffic.at_sender(from, to).size);
      text += to + 1 < traffic.ranks() ? ',' : '\n';
    }
  }
  return text;
}

}  // namespace collbench
