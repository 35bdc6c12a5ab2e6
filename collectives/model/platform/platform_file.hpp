#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

inline constexpr std::string_view platform_format_name = "collbench-platform";
inline constexpr int platform_format_version = 1;

// JSON with a line per rank, which parse_platform reads back exactly.
std::string format_platform(const Platform& platform);

// Both throw InputError, which names the origin or path and the field at fault.
Platform parse_platform(std::string_view json, const std::string& origin,
                        std::optional<int> expected_ranks = std::nullopt);
Platform read_platform(const std::string& path, std::optional<int> expected_ranks = std::nullopt);

}  // namespace collbench
