#include "benchmarks/sweep/split.hpp"

#include <fmt/core.h>

#include <cmath>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {

Split::Split(const std::string& text, int ranks) {
  constexpr std::string_view block_suffix = ":block";
  const bool in_blocks = text.ends_with(block_suffix);
  const double number =
      parse_number(text.substr(0, text.size() - (in_blocks ? block_suffix.size() : 0))).value_or(0);
  if (number < 1 || number != std::floor(number)) {
    throw InputError(
        fmt::format("--split takes a number of communicators, as in 4 or 4:block, not '{}'", text));
  }
  if (number > ranks) {
    throw InputError(fmt::format("--split {} cannot divide {}: each communicator needs one", text,
                                 counted(ranks, "rank")));
  }
  const int count = static_cast<int>(number);
  name_ = fmt::format("{}{}", count, in_blocks && count > 1 ? block_suffix : "");
  groups_.resize(count);
  group_of_.resize(ranks);
  Rank next = 0;
  for (int group = 0; group < count; ++group) {
    for (Rank dealt = group; dealt < ranks; dealt += count) {
      group_of_[groups_[group].emplace_back(in_blocks ? next++ : dealt)] = group;
    }
  }
}

void Split::check_group(std::size_t group, const std::function<void(int ranks)>& work) const {
  try {
    work(size_of(group));
  } catch (const InputError& error) {
    if (is_whole()) {
      throw;
    }
    throw InputError(fmt::format("{} (--split {} makes a communicator of {})", error.what(), name_,
                                 counted(size_of(group), "rank")));
  }
}

}  // namespace collbench
