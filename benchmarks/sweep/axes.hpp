#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/patterns/pattern.hpp"
#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"

// The flags that span a sweep, from text to values. Each function throws InputError.
namespace collbench {

// The default ones for an empty list. `all` is what the word "all" stands for.
std::vector<Collective> parse_collectives(const std::vector<std::string>& names,
                                          const std::vector<Collective>& all = all_collectives());

// "8:1M", "1K,3K" or both mixed; empty for the default range. A range leaves out sizes that are
// not whole elements, while such a size by itself is an error.
std::vector<Bytes> parse_sizes(const std::string& text, Bytes element_size);

// For commands that take one size: as given, else a pattern file's own, else 1K.
Bytes one_size(const std::string& text, std::optional<Bytes> own_size);

// Rising; `whole_launch` alone if none are given.
std::vector<int> rank_counts(const std::vector<int>& given, int whole_launch);

// Both give nothing for empty text.
std::optional<Bytes> parse_memory_limit(const std::string& text);
std::optional<Time> parse_test_interval(const std::string& text);

// Each once, in the order of call_modes.
std::vector<CallMode> parse_modes(const std::vector<std::string>& names);

void check_root(Rank root, int ranks);
// The roots that rounds take in turn: one rank, or for "rotate" all (of many, a seeded sample).
std::vector<Rank> parse_roots(const std::string& text, int ranks, std::uint64_t seed);

}  // namespace collbench
