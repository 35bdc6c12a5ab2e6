#pragma once

#include "benchmarks/cli/flag.hpp"
#include "benchmarks/sweep/options.hpp"

namespace collbench {

// Flags that several subcommands share.
Flags sweep_flags(SweepOptions& sweep, const std::string& platform_help);
Flags reduction_flags(SweepOptions& sweep);
Flag seed_flag(std::uint64_t& seed);
Flag model_flag(std::string& model, const std::string& help);

inline constexpr FlagRules::Limits rank_count_limits{1, max_ranks_in_flags};
inline constexpr double max_seconds_in_flags = 1e7;

}  // namespace collbench
