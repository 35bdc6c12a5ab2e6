#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "collectives/base/errors.hpp"
#include "collectives/schedule/problem.hpp"

// The stages of find_fault. Each relies on those before it, and throws Fault.
namespace collbench::checker {

// How many more pieces of data may be traced.
class Budget {
 public:
  explicit Budget(std::size_t pieces) : left_{pieces} {}

  void spend(std::size_t pieces) {
    if (pieces > left_) {
      throw Unsupported("the schedule moves too many pieces of data to check");
    }
    left_ -= pieces;
  }

 private:
  std::size_t left_;
};

class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "output[0, 64)"
std::string describe(Range range);
// "step 3 (send output[0, 64) to rank 1)"
std::string describe(const Schedule& schedule, StepId id);
// "rank 0 step 3 (send output[0, 64) to rank 1) COMPLAINT"
Fault fault_at(Rank rank, const Schedule& schedule, StepId id, const std::string& complaint);

// A step's ranges, or an empty one where its action has none.
Range range_read(const Step& step);
Range range_written(const Step& step);

// Each step makes sense by itself: its ranges, peer, tag and dependencies.
void check_form(const Problem& problem, Rank rank, const Schedule& schedule);

// Two steps that touch the same byte, one of them to write it, are ordered by `after`.
void check_races(Rank rank, const Schedule& schedule);

// By rank and step, the other end of a message: a step of the peer's.
using Partners = std::vector<std::vector<StepId>>;
Partners match_messages(const std::vector<Schedule>& schedules);

struct Place {
  Rank rank;
  StepId id;
};

// Nobody can leave before everybody has entered. `order` has all steps, as they finished in a run
// with synchronous sends.
void check_barrier(const std::vector<Schedule>& schedules, const Partners& partners,
                   const std::vector<Place>& order, Budget& budget);

// One value for each byte of a buffer. An entry holds from its offset to the next entry's.
template <class Value>
class ByteMap {
 public:
  // Calls visit(part of the range, its value) in order.
  template <class Visit>
  void each_in(Range range, Visit visit) {
    const auto end = cut_at(range.end());
    for (auto entry = cut_at(range.offset); entry != end;) {
      auto& [offset, value] = *entry++;
      visit(Range{range.buffer, offset, entry->first - offset}, value);
    }
  }

  void assign(Range range, Value value) {
    if (range.size > 0) {
      const auto end = cut_at(range.end());
      const auto first = cut_at(range.offset);
      first->second = std::move(value);
      entries_.erase(std::next(first), end);
    }
  }

 private:
  auto cut_at(Bytes offset) {
    const auto next = entries_.upper_bound(offset);
    const auto holder = std::prev(next);
    return holder->first == offset ? holder : entries_.emplace_hint(next, offset, holder->second);
  }

  std::map<Bytes, Value> entries_{{0, Value{}}};
};

}  // namespace collbench::checker
