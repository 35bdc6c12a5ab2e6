#include "collectives/algorithms/registry.hpp"

#include <algorithm>

#include "collectives/algorithms/catalogue/families.hpp"
#include "collectives/schedule/errors.hpp"
#include "collectives/schedule/text.hpp"

namespace collbench {

const std::vector<Algorithm>& algorithms() {
  static const std::vector<Algorithm> all = [] {
    std::vector<Algorithm> joined;
    for (const auto family : {classic_algorithms, short_message_algorithms, long_message_algorithms,
                              paced_algorithms, benchmark_only_algorithms}) {
      std::ranges::move(family(), std::back_inserter(joined));
    }
    std::ranges::stable_sort(joined, {}, &Algorithm::collective);
    return joined;
  }();
  return all;
}

const Algorithm& find_algorithm(Collective collective, std::string_view name) {
  std::vector<std::string> known;
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective != collective) {
      continue;
    }
    if (algorithm.name == name) {
      return algorithm;
    }
    known.push_back(algorithm.name);
  }
  throw InputError(unknown_name(name_of(collective) + " variant", name, known));
}

}  // namespace collbench
