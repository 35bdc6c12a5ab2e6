#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// Written as "auto".
inline constexpr std::int64_t from_platform = -1;

// A variant takes just the parameters that its registry line gives a default.
struct Parameters {
  // Bytes in one message of a pipeline. 0: no cutting or, for speed-aware variants, their choice.
  std::optional<Bytes> segment;
  // Children of a tree node, or chains from the root. 0 where the variant can choose.
  std::optional<std::int64_t> fanout;
  std::optional<std::int64_t> radix;
  // Peers or messages in flight at once.
  std::optional<std::int64_t> window;
  // A delay, in microseconds. 0 where the variant can choose.
  std::optional<std::int64_t> gap;
  // The share of the links' rates to plan for, in percent.
  std::optional<std::int64_t> pace;
  // Bytes that a switch port can hold, or from_platform.
  std::optional<Bytes> queue;
  // Work outside MPI, in microseconds.
  std::optional<std::int64_t> compute;
  // Trees over which a message is split. 0 where the variant can choose.
  std::optional<std::int64_t> trees;

  bool operator==(const Parameters&) const = default;
};

// Applies settings such as "radix=4" over the defaults of `variant`. Throws InputError.
Parameters parse_parameters(const std::string& variant, Parameters defaults,
                            const std::vector<std::string>& settings);

// ":radix=4:segment=16K" for those that are set and differ from `defaults`.
std::string format_parameters(const Parameters& parameters, const Parameters& defaults = {});

}  // namespace collbench
