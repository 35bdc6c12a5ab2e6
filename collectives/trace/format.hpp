#pragma once

#include <string>
#include <string_view>

#include "collectives/trace/trace.hpp"

// What the recorder and the reader agree on. docs/predicting.md describes the lines.
namespace collbench::trace {

inline constexpr std::string_view format_name = "collbench-trace";
inline constexpr int format_version = 2;
// Of all files of a trace together.
inline constexpr Bytes largest_trace = 512 * MiB;

// A rank numbers the communicators that it makes from 2, and its requests from 1.
inline constexpr int no_communicator = -1;
inline constexpr int world_communicator = 0;
inline constexpr int self_communicator = 1;
inline constexpr std::int64_t no_request = 0;
// A wildcard's source or tag.
inline constexpr int any = -1;

std::string file_of_rank(const std::string& folder, Rank rank);

// The ranks that have a file in the folder, in order. Throws InputError if it cannot be listed.
std::vector<Rank> ranks_with_files(const std::string& folder);

// Throws InputError if the rank's file was compressed, and so has another name.
void refuse_if_packed_instead(const std::string& folder, Rank rank);

// Throws InputError if the ranks' files together are larger.
void check_size(const std::string& folder, Bytes limit);

}  // namespace collbench::trace
