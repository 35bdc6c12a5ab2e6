#pragma once

#include <compare>
#include <vector>

#include "collectives/base/units.hpp"
#include "collectives/schedule/collective.hpp"

// What one rank has noted of its own calls. It holds exact totals, and a sample of the calls.
namespace collbench {

// All ranks of a call give it the same key without talking to each other.
struct SeriesKey {
  // A digest of the members.
  std::uint64_t communicator = 0;
  Collective collective = Collective::bcast;
  // The size class, or 0 where only the ranks together know the size.
  Bytes from = 0;

  auto operator<=>(const SeriesKey&) const = default;
};

std::uint64_t digest_of_members(const std::vector<Rank>& members);

struct CallTraits {
  // Of a reduction. Over several calls, the largest that divides them all.
  Bytes element_size = 0;
  bool commutative = true;
  bool in_place = false;
  bool contiguous = true;

  void add(const CallTraits& other);
};

struct LoggedCall {
  Time entered{};
  Time left{};
  Rank root = 0;
  // The largest block that this rank knows to travel.
  Bytes size = 0;
  Bytes input = 0;
  // Since this rank left its previous collective.
  Time gap{};
  // In its series, so it names the same call on all ranks.
  std::int64_t number = 0;
};

struct SeriesTotals {
  SeriesKey key;
  // This rank's number in the communicator, and its size.
  Rank rank = 0;
  int ranks = 1;
  std::int64_t calls = 0;
  Bytes input = 0;
  Time time{};
  CallTraits traits;
};

struct LoggedSeries {
  SeriesTotals totals;
  // Those whose scrambled numbers are below some limit. Limits may differ between ranks, but the
  // lowest one's calls are then on all of them.
  std::vector<LoggedCall> calls;
  // If irregular, `ranks` sizes for each of these calls: the shares, or what this rank sends.
  std::vector<Bytes> counts;
};

struct RankTimes {
  Time wall{};
  Time collectives{};
  // The part of `collectives` that is in no series.
  Time unlisted{};
  Time point_to_point{};
  Time other_mpi{};
};

struct RankLog {
  RankTimes times;
  std::vector<LoggedSeries> series;
  // The members of the communicators in which this rank is the first.
  std::vector<std::vector<Rank>> communicators;
};

}  // namespace collbench
