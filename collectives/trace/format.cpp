#include "collectives/trace/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "collectives/base/errors.hpp"
#include "collectives/base/packed_file.hpp"

namespace collbench::trace {
namespace {

void refuse_if_packed(const std::filesystem::path& path) {
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
    std::string start(KiB, ' ');
    std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
    refuse_packed(path, start);
  }
}

}  // namespace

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
    refuse_if_packed(folder);
    throw InputError(fmt::format("cannot read the trace folder {}: {}", folder, error.message()));
  }
  std::ranges::sort(ranks);
  return ranks;
}

void refuse_if_packed_instead(const std::string& folder, Rank rank) {
  for (const char* suffix : {".gz", ".xz", ".bz2", ".zst", ".zip"}) {
    refuse_if_packed(file_of_rank(folder, rank) + suffix);
  }
}

void check_size(const std::string& folder, Bytes limit) {
  Bytes total = 0;
  for (const Rank rank : ranks_with_files(folder)) {
    std::error_code unreadable;
    const auto size = std::filesystem::file_size(file_of_rank(folder, rank), unreadable);
    total += unreadable ? 0 : static_cast<Bytes>(size);
  }
  if (total > limit) {
    throw InputError(
        fmt::format("the trace in {} has {} bytes, over the size limit of {}; trace a shorter run",
                    folder, total, format_bytes(limit)));
  }
}

}  // namespace collbench::trace
