#pragma once

#include <map>
#include <tuple>

#include "collectives/trace/read/lines.hpp"
#include "collectives/trace/trace.hpp"

// The parts of the reader.
namespace collbench::trace {

inline constexpr std::int64_t largest_quantity = std::int64_t{1} << 50;

// A communicator as one of its members sees it.
struct Membership {
  std::int32_t communicator = 0;
  Rank own_rank = 0;
};

// What each member of a new communicator knows about it.
struct Origin {
  std::int32_t parent = 0;
  int tag = 0;
  // Triples of first world rank, stride and length.
  std::vector<int> runs;

  auto operator<=>(const Origin&) const = default;
};

// Joins what the ranks, read one after the other, say about the things that they share.
class Assembly {
 public:
  explicit Assembly(Trace& trace);

  Trace& trace() const { return trace_; }

  // The communicator of that origin which has `earlier` others before it.
  std::int32_t communicator_of(const Origin& origin, int earlier, const Lines& lines);

  // One member's view of its next collective call, and its row if it has one. Returns the call.
  std::int32_t join(Membership member, const CollectiveCall& layout, std::span<const Transfer> row,
                    const Lines& lines);
  // Once all ranks are read. Refuses a call that some member never made.
  void complete_collectives();

  // Makes `event` one that no model covers, and counts it.
  void set_unmodelled(Event& event, const std::string& name);

 private:
  struct Call {
    std::int32_t place = 0;
    Rank first_caller = 0;
    int position = 0;
    // Rows of a matrix, or each member's block as a cell on the diagonal.
    std::vector<Transfer> cells;
  };
  struct Progress {
    std::vector<Call> calls;
    // By member.
    std::vector<std::size_t> calls_made;
  };

  std::int32_t add_communicator(std::vector<Rank> members);
  void check_all_took_part(std::int32_t communicator) const;

  Trace& trace_;
  std::map<Origin, std::vector<std::int32_t>> by_origin_;
  std::vector<Progress> progress_;
  std::map<std::string, std::int32_t> unmodelled_places_;
};

// The link of a receive that the program never completed, which therefore may have no send.
inline constexpr EventId perhaps_no_event = -2;

struct RankSummary {
  std::int64_t overlapping_calls = 0;
  bool missed_fortran = false;
  bool shared_cores = false;
};

// From the line `start` to the end of the file.
RankSummary read_events(Lines& lines, Assembly& assembly);

// Links sends, receives and probes, and refuses a message that lacks its other side.
void match_messages(Assembly& assembly);

}  // namespace collbench::trace
