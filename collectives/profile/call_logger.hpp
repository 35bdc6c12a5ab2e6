#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "collectives/profile/rank_log.hpp"

namespace collbench {

// Keeps a rank's log in bounded memory, however long the program runs.
class CallLogger {
 public:
  static constexpr std::size_t max_communicators = 256;
  static constexpr std::size_t max_series = 1024;
  // A series' sample is halved when it passes the first, and never once it is below the second.
  static constexpr std::size_t max_sampled_calls = 1024;
  static constexpr std::size_t min_calls_to_halve = 32;

  struct Membership {
    std::uint64_t communicator = 0;
    Rank rank = 0;
    int ranks = 1;
  };

  // The samples of all series share `budget` bytes, as far as halving can keep them to it.
  // Times count from the start of the program.
  explicit CallLogger(Bytes budget) : budget_{budget} {}

  // Nothing once there are too many kinds of communicator.
  std::optional<Membership> join(const std::vector<Rank>& members, Rank rank);

  // It fills in the call's gap and number. `counts` are as in LoggedSeries.
  void add(const Membership& member, Collective collective, LoggedCall call,
           const CallTraits& traits, std::span<const Bytes> counts);
  void add_unlisted(Time entered, Time left);

  RankLog& log() { return log_; }
  Bytes sampled_bytes() const { return sampled_bytes_; }

 private:
  struct Hash {
    std::size_t operator()(const SeriesKey& key) const;
  };

  std::optional<std::size_t> index_of(const SeriesKey& key, const Membership& member);
  void halve_sample(std::size_t index);

  Bytes budget_;
  Bytes sampled_bytes_ = 0;
  Time last_left_{};
  RankLog log_;
  std::map<std::uint64_t, Membership> memberships_;
  std::unordered_map<SeriesKey, std::size_t, Hash> indices_;
  // By series, the highest scrambled number that is kept.
  std::vector<std::uint64_t> sampling_limits_;
};

}  // namespace collbench
