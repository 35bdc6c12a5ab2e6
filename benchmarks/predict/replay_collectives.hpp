#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"
#include "collectives/trace/trace.hpp"

namespace collbench {

// For each operation, the number of calls that each algorithm served.
using AlgorithmUses = std::map<trace::Operation, std::map<std::string, std::int64_t>>;

// The schedules that stand in for a trace's collective calls. The library's own algorithm is
// mostly unknown, so a guess at it takes its place unless a tuning or the user names another.
class ReplayedCollectives {
 public:
  // What `tuning` leaves to the library, or all if it is null, goes to the first of `chosen` that
  // serves the call.
  ReplayedCollectives(const trace::Trace& trace, const Platform& platform,
                      std::vector<Variant> chosen, const Tuning* tuning);

  // By rank within the call's communicator. Throws InputError past the limit of steps.
  const std::vector<Schedule>& schedules_for(std::int32_t call);

  AlgorithmUses uses() const;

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
  Priced plan_untuned(const trace::CollectiveCall& call, const Problem& problem,
                      const Platform& members);
  Priced build(const Variant& variant, const Problem& problem, const Platform& members);

  const trace::Trace& trace_;
  const Platform& platform_;
  std::vector<Variant> chosen_;
  const Tuning* tuning_;
  std::map<Shape, Priced> by_shape_;
  std::map<GuessKey, Variant> guesses_;
  std::vector<const Priced*> by_call_;
  // A call is planned for all members when the first comes to it, long before the replay has
  // counted their steps.
  std::size_t planned_steps_ = 0;
};

}  // namespace collbench
