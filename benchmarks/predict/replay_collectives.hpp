#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "collectives/selection/variants.hpp"
#include "collectives/trace/trace.hpp"

namespace collbench {

// The schedules that stand in for a trace's collective calls. The library's own algorithm is
// unknown, so a guess at it takes its place unless the user names another.
class ReplayedCollectives {
 public:
  // Of `chosen`, the first that serves a call is taken.
  ReplayedCollectives(const trace::Trace& trace, const Platform& platform,
                      std::vector<Variant> chosen);

  // By rank within the call's communicator. Throws InputError past the limit of steps.
  const std::vector<Schedule>& schedules_for(std::int32_t call);

  // The calls of each operation and algorithm: "allreduce as recursive-doubling".
  std::map<std::string, std::int64_t> uses() const;

 private:
  struct Priced {
    std::vector<Schedule> schedules;
    std::string name;
  };
  using Shape = std::tuple<trace::Operation, std::int32_t, Rank, Bytes, Bytes, bool,
                           std::vector<Bytes>, const Traffic*>;
  // Communicator, collective, whether it commutes, and the power of two of the size.
  using GuessKey = std::tuple<std::int32_t, Collective, bool, int>;

  Priced plan(const trace::CollectiveCall& call);

  const trace::Trace& trace_;
  const Platform& platform_;
  std::vector<Variant> chosen_;
  std::map<Shape, Priced> by_shape_;
  std::map<GuessKey, Variant> guesses_;
  std::vector<const Priced*> by_call_;
  // A call is planned for all members when the first comes to it, long before the replay has
  // counted their steps.
  std::size_t planned_steps_ = 0;
};

}  // namespace collbench
