#include "collectives/trace/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "collectives/schedule/errors.hpp"

namespace collbench::trace {

std::string name_of(Operation operation) {
  return std::string{operation_names[static_cast<int>(operation)]};
}

std::string file_of_rank(const std::string& folder, Rank rank) {
  return std::filesystem::path{folder} / fmt::format("rank-{}.trace", rank);
}

std::vector<Rank> ranks_with_files(const std::string& folder) {
  std::error_code error;
  std::vector<Rank> ranks;
  for (const auto& entry : std::filesystem::directory_iterator{folder, error}) {
    const std::string name = entry.path().filename();
    Rank rank = no_rank;
    std::from_chars(&name[name.find('-') + 1], name.data() + name.size(), rank);
    if (rank >= 0 && name == file_of_rank("", rank)) {
      ranks.push_back(rank);
    }
  }
  if (error) {
    throw InputError(fmt::format("cannot read the trace folder {}: {}", folder, error.message()));
  }
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace collbench::trace
