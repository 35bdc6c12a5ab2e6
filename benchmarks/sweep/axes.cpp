#include "benchmarks/sweep/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "benchmarks/patterns/settings.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr Bytes default_min_size = 8;
constexpr Bytes default_max_size = MiB;
// Each root costs every variant a plan and a warm-up.
constexpr int max_roots = 32;

template <class Value>
std::vector<Value> sorted_and_unique(std::vector<Value> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// As in OSU, either end may be left out.
std::vector<Bytes> sizes_in_range(const std::string& range, Bytes element_size) {
  const std::vector<std::string> ends = split(range, ':');
  if (ends.size() != 2) {
    throw InputError(fmt::format("write the range of sizes '{}' as MIN:MAX", range));
  }
  const Bytes first = ends[0].empty() ? default_min_size : parse_bytes(ends[0]);
  const Bytes last = ends[1].empty() ? default_max_size : parse_bytes(ends[1]);
  if (first > last) {
    throw InputError(fmt::format("the range of sizes '{}' starts at {}, above its end", range,
                                 format_bytes(first)));
  }
  std::vector<Bytes> sizes;
  for (Bytes size = first; size <= last; size = std::max(2 * size, Bytes{1})) {
    if (size % element_size == 0) {
      sizes.push_back(size);
    }
  }
  if (sizes.empty()) {
    throw InputError(
        fmt::format("no size in '{}' is a whole number of {}-byte elements", range, element_size));
  }
  return sizes;
}

}  // namespace

std::vector<Collective> parse_collectives(const std::vector<std::string>& names,
                                          const std::vector<Collective>& all) {
  std::vector<Collective> collectives;
  for (const std::string& list : names) {
    for (const std::string& name : split(list, ',')) {
      const std::vector named = name == "all" ? all : std::vector{parse_collective(name)};
      collectives.insert(collectives.end(), named.begin(), named.end());
    }
  }
  return names.empty() ? default_collectives() : sorted_and_unique(collectives);
}

std::vector<Bytes> parse_sizes(const std::string& text, Bytes element_size) {
  std::vector<Bytes> sizes;
  for (const std::string& piece : split(text.empty() ? ":" : text, ',')) {
    if (piece.find(':') != std::string::npos) {
      std::ranges::copy(sizes_in_range(piece, element_size), std::back_inserter(sizes));
    } else if (sizes.emplace_back(parse_bytes(piece)) % element_size != 0) {
      throw InputError(
          fmt::format("the size {} is not a whole number of the reduction's {}-byte "
                      "elements; change it, or the type with -T",
                      piece, element_size));
    }
  }
  return sorted_and_unique(sizes);
}

Bytes one_size(const std::string& text, std::optional<Bytes> own_size) {
  return text.empty() ? own_size.value_or(KiB) : parse_bytes(text);
}

std::vector<int> rank_counts(const std::vector<int>& given, int whole_launch) {
  return given.empty() ? std::vector{whole_launch} : sorted_and_unique(given);
}

std::optional<Bytes> parse_memory_limit(const std::string& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  // Slurm takes a bare number for MiB, and -m takes it for bytes.
  const Bytes limit = parse_bytes(text);
  if (limit == 0 || (parse_number(text) && limit < MiB)) {
    throw InputError(
        fmt::format("--memory-limit {} would be so many bytes; write it as in 512M or 16G", text));
  }
  return limit;
}

std::optional<Time> parse_test_interval(const std::string& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const double interval_us = parse_microseconds(text).value_or(0);
  if (!(interval_us >= 0.001 && interval_us <= 60e6)) {
    throw InputError(fmt::format(
        "--test-interval takes a time from 1ns to 60s, as in 250us or 2ms, not '{}'", text));
  }
  return from_us(interval_us);
}

std::vector<CallMode> parse_modes(const std::vector<std::string>& names) {
  std::vector<std::string> known(call_modes.size());
  std::ranges::transform(call_modes, known.begin(), [](CallMode mode) { return name_of(mode); });
  std::vector<CallMode> modes;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      throw InputError(unknown_name("mode", name, known));
    }
    modes.push_back(call_modes[found - known.begin()]);
  }
  return sorted_and_unique(modes);
}

void check_root(Rank root, int ranks) {
  if (root < 0 || root >= ranks) {
    throw InputError(fmt::format("the root {} is not a rank: they are 0 to {}", root, ranks - 1));
  }
}

std::vector<Rank> parse_roots(const std::string& text, int ranks, std::uint64_t seed) {
  if (text == "rotate") {
    std::vector<Rank> roots(ranks);
    std::iota(roots.begin(), roots.end(), 0);
    Random{seed}.shuffle(roots);
    roots.resize(std::min(ranks, max_roots));
    return roots;
  }
  const double number = parse_number(text).value_or(0.5);
  const auto root = static_cast<Rank>(std::clamp(number, -1e9, 1e9));
  if (root != number) {
    throw InputError(
        fmt::format("the root '{}' is neither a rank from 0 to {} nor rotate", text, ranks - 1));
  }
  check_root(root, ranks);
  return {root};
}

}  // namespace collbench
