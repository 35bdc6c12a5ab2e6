#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/schedule/problem.hpp"

// Where one launch of a program spent its time, and how it called its blocking collectives.
namespace collbench {

// One call as all its ranks made it. Ranks are those of its communicator.
struct ProfiledCall {
  Rank root = 0;
  // As -m and the rules count it: the largest block that travels.
  Bytes size = 0;
  // When each rank entered, after the first.
  std::vector<Time> arrivals;
  // Where counts differ by pair.
  std::vector<Transfer> transfers;
  // Where they differ by rank.
  std::vector<Bytes> shares;

  bool operator==(const ProfiledCall&) const = default;
};

struct Frequency {
  std::int64_t value = 0;
  std::int64_t calls = 0;

  bool operator==(const Frequency&) const = default;
};

// The calls of one collective on one kind of communicator, with sizes from one power of two to
// below the next. Times are sums over the calls, and means over the communicator's ranks.
struct ProfileCell {
  Collective collective = Collective::bcast;
  // An index into Profile::communicators.
  int communicator = 0;
  // 0 for empty calls and barriers.
  Bytes from = 0;
  // Cells with the same number have the same collective, and ran at the same time on communicators
  // that share no rank.
  int concurrent_set = 0;

  std::int64_t calls = 0;
  // In all ranks' inputs together.
  Bytes bytes = 0;
  Time time{};
  // The part of `time` before the ranks that were needed had entered.
  Time waiting{};

  // The most frequent first. There is at least one size.
  std::vector<Frequency> sizes;
  std::vector<Frequency> roots;

  Bytes element_size = 1;
  bool commutative = true;
  bool in_place = false;
  // No rank's datatypes had gaps.
  bool contiguous = true;
  // Most calls had counts that no other call had.
  bool counts_change = false;
  // The median time since a rank left its previous collective, of any kind.
  Time gap{};
  // Most calls began sooner after the previous collective than they then took.
  bool back_to_back = false;

  // A few calls, in the order in which they came. None where the counts would fill too much memory.
  std::vector<ProfiledCall> samples;

  Bytes below() const { return from == 0 ? 1 : 2 * from; }
  bool operator==(const ProfileCell&) const = default;
};

struct Profile {
  std::string program;
  int ranks = 1;
  // From the end of MPI_Init to the start of MPI_Finalize.
  Time wall{};
  // Means over all ranks: in collectives that no cell holds, in point-to-point calls and waits for
  // requests, and in the other calls that communicate.
  Time unlisted{};
  Time point_to_point{};
  Time other_mpi{};
  // No better blocking collectives could bring the wall time below this.
  Time min_wall{};
  // Each one's members as world ranks, in its own order. No two are the same.
  std::vector<std::vector<Rank>> communicators;
  // Those with the most time over all ranks first.
  std::vector<ProfileCell> cells;

  const std::vector<Rank>& members_of(const ProfileCell& cell) const {
    return communicators[cell.communicator];
  }
  bool operator==(const Profile&) const = default;
};

// The `from` of the cell that takes calls of this size.
Bytes size_class_of(Bytes size);

Problem problem_of(const ProfileCell& cell, const ProfiledCall& sample);

inline constexpr std::string_view profile_format_name = "collbench-profile";
inline constexpr int profile_format_version = 1;
inline constexpr std::size_t profile_size_limit = 64 * MiB;

// JSON with a line per cell and per sample, which parse_profile reads back exactly.
std::string format_profile(const Profile& profile);

// Both throw InputError, which names the origin or path, and says if the file is cut off or is of
// another rank count.
Profile parse_profile(std::string_view json, const std::string& origin,
                      std::optional<int> expected_ranks = std::nullopt);
Profile read_profile(const std::string& path, std::optional<int> expected_ranks = std::nullopt);

}  // namespace collbench
