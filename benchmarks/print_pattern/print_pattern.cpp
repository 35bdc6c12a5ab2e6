#include <fmt/core.h>
#include <memory>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "benchmarks/sweep/flags.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// Even an empty cell takes two bytes of text, and a larger file could not be read back.
constexpr int max_printed_ranks = 8192;

struct PatternOptions {
  std::string pattern;
  int ranks = 0;
  std::string size;
  std::optional<int> gatherv_root;
  std::uint64_t seed = 1;
};

Flags pattern_flags(PatternOptions& pattern) {
  return {{"pattern", &pattern.pattern, "A name with parameters, or a file", {.required = true}},
          {"--ranks", &pattern.ranks, "", {.required = true, .limits = rank_count_limits}},
          {"-m,--message-size", &pattern.size, "The largest cell; default 1K or the file's"},
          {"--gatherv", &pattern.gatherv_root, "What gatherv to this root would move"},
          seed_flag(pattern.seed)};
}

int print_pattern(const PatternOptions& options) {
  if (options.ranks > max_printed_ranks) {
    throw InputError(fmt::format("a matrix is printed for at most {} ranks, not {}",
                                 max_printed_ranks, options.ranks));
  }
  const Pattern pattern{options.pattern, options.ranks, options.seed};
  const Bytes size = one_size(options.size, pattern.own_size());
  if (options.gatherv_root) {
    check_root(*options.gatherv_root, options.ranks);
  }
  return print_once(format_matrix(options.gatherv_root
                                      ? pattern.gatherv(size, *options.gatherv_root)
                                      : pattern.alltoallv(size)));
}

}  // namespace

Subcommand pattern_subcommand() {
  const auto options = std::make_shared<PatternOptions>();
  return {.name = "pattern",
          .summary = "Print a traffic pattern's byte matrix",
          .flags = pattern_flags(*options),
          .execute = [options] { return print_pattern(*options); }};
}

}  // namespace collbench
