#include "collectives/profile/call_logger.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "collectives/base/random.hpp"
#include "collectives/profile/profile.hpp"

namespace collbench {
namespace {

Bytes bytes_in_sample(const LoggedSeries& series) {
  return static_cast<Bytes>(series.calls.size() * sizeof(LoggedCall) +
                            series.counts.size() * sizeof(Bytes));
}

Bytes bytes_to_halve(const LoggedSeries& series) {
  return series.calls.size() < CallLogger::min_calls_to_halve ? 0 : bytes_in_sample(series);
}

}  // namespace

std::size_t CallLogger::Hash::operator()(const SeriesKey& key) const {
  return key.communicator + 64 * static_cast<std::size_t>(key.from) +
         static_cast<std::size_t>(key.collective);
}

std::optional<CallLogger::Membership> CallLogger::join(const std::vector<Rank>& members,
                                                       Rank rank) {
  const std::uint64_t digest = digest_of_members(members);
  if (!memberships_.contains(digest)) {
    if (memberships_.size() == max_communicators) {
      return std::nullopt;
    }
    memberships_[digest] = {digest, rank, static_cast<int>(members.size())};
    if (rank == 0) {
      log_.communicators.push_back(members);
    }
  }
  return memberships_[digest];
}

std::optional<std::size_t> CallLogger::index_of(const SeriesKey& key, const Membership& member) {
  if (const auto found = indices_.find(key); found != indices_.end()) {
    return found->second;
  }
  if (log_.series.size() == max_series) {
    return std::nullopt;
  }
  log_.series.push_back({{key, member.rank, member.ranks}});
  sampling_limits_.push_back(std::numeric_limits<std::uint64_t>::max());
  return indices_[key] = log_.series.size() - 1;
}

void CallLogger::add(const Membership& member, Collective collective, LoggedCall call,
                     const CallTraits& traits, std::span<const Bytes> counts) {
  const Bytes from = has_traffic(collective) ? 0 : size_class_of(call.size);
  const auto index = index_of({member.communicator, collective, from}, member);
  if (!index) {
    add_unlisted(call.entered, call.left);
    return;
  }
  LoggedSeries& series = log_.series[*index];
  log_.times.collectives += call.left - call.entered;
  series.totals.time += call.left - call.entered;
  series.totals.input += call.input;
  series.totals.traits.add(traits);
  call.number = ++series.totals.calls;
  call.gap = std::max(call.entered - std::exchange(last_left_, call.left), Time::zero());
  // Not every n-th call, which could fall in step with the program's own loops.
  if (scramble(call.number) > sampling_limits_[*index]) {
    return;
  }
  sampled_bytes_ += static_cast<Bytes>(sizeof call + counts.size_bytes());
  series.calls.push_back(call);
  series.counts.insert(series.counts.end(), counts.begin(), counts.end());
  if (series.calls.size() > max_sampled_calls) {
    halve_sample(*index);
  } else if (sampled_bytes_ > budget_) {
    const auto largest = std::ranges::max_element(log_.series, {}, bytes_to_halve);
    if (bytes_to_halve(*largest) > 0) {
      halve_sample(largest - log_.series.begin());
    }
  }
}

void CallLogger::add_unlisted(Time entered, Time left) {
  log_.times.collectives += left - entered;
  log_.times.unlisted += left - entered;
  last_left_ = left;
}

void CallLogger::halve_sample(std::size_t index) {
  LoggedSeries& series = log_.series[index];
  const std::uint64_t limit = sampling_limits_[index] /= 2;
  const std::size_t width = series.counts.size() / series.calls.size();
  LoggedSeries kept{series.totals};
  for (std::size_t call = 0; call < series.calls.size(); ++call) {
    if (scramble(series.calls[call].number) <= limit) {
      kept.calls.push_back(series.calls[call]);
      const auto row = std::span{series.counts}.subspan(call * width, width);
      kept.counts.insert(kept.counts.end(), row.begin(), row.end());
    }
  }
  sampled_bytes_ -= bytes_in_sample(series) - bytes_in_sample(kept);
  series = std::move(kept);
}

}  // namespace collbench
