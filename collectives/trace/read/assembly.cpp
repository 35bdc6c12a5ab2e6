#include "collectives/trace/read/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace collbench::trace {
namespace {

bool is_same_call(const CollectiveCall& one, const CollectiveCall& other) {
  return one.operation == other.operation && one.root == other.root &&
         (one.bytes == other.bytes || has_blocks(one.operation));
}

std::string describe_call(const CollectiveCall& call) {
  return fmt::format("{} (root {}, {} bytes)", word_of(call.operation), call.root, call.bytes);
}

std::vector<Rank> members_from(const std::vector<int>& runs, int ranks, const Lines& lines) {
  std::vector<Rank> members;
  for (std::size_t run = 0; run < runs.size(); run += 3) {
    for (std::int64_t step = 0; step < runs[run + 2]; ++step) {
      const std::int64_t member = runs[run] + step * runs[run + 1];
      if (member < 0 || member >= ranks || std::ssize(members) == ranks) {
        lines.refuse("the communicator has members that the world has not");
      }
      members.push_back(static_cast<Rank>(member));
    }
  }
  return members;
}

}  // namespace

Assembly::Assembly(Trace& trace) : trace_{trace} {
  std::vector<Rank> world(trace.ranks());
  std::iota(world.begin(), world.end(), 0);
  add_communicator(std::move(world));
}

std::int32_t Assembly::add_communicator(std::vector<Rank> members) {
  progress_.push_back({.calls_made = std::vector<std::size_t>(members.size())});
  trace_.communicators.push_back(std::move(members));
  return static_cast<std::int32_t>(progress_.size()) - 1;
}

std::int32_t Assembly::communicator_of(const Origin& origin, int earlier, const Lines& lines) {
  std::vector<std::int32_t>& alike = by_origin_[origin];
  if (earlier == std::ssize(alike)) {
    alike.push_back(add_communicator(members_from(origin.runs, trace_.ranks(), lines)));
  }
  return alike[earlier];
}

std::int32_t Assembly::join(Membership member, const CollectiveCall& layout,
                            std::span<const Transfer> row, const Lines& lines) {
  Progress& progress = progress_[member.communicator];
  const std::size_t turn = progress.calls_made[member.own_rank]++;
  if (turn == progress.calls.size()) {
    progress.calls.push_back(
        {static_cast<std::int32_t>(trace_.collectives.size()), lines.rank(), lines.position()});
    trace_.collectives.push_back(layout);
  }
  Call& call = progress.calls[turn];
  if (const CollectiveCall& known = trace_.collectives[call.place]; !is_same_call(known, layout)) {
    lines.refuse(fmt::format("this is {}, but rank {} has {} at line {}", describe_call(layout),
                             call.first_caller, describe_call(known), call.position));
  }
  call.cells.insert(call.cells.end(), row.begin(), row.end());
  if (has_blocks(layout.operation)) {
    call.cells.push_back({member.own_rank, member.own_rank, layout.bytes});
  }
  return call.place;
}

void Assembly::check_all_took_part(std::int32_t communicator) const {
  const auto& [calls, calls_made] = progress_[communicator];
  const auto fewest = std::ranges::min_element(calls_made);
  if (*fewest < calls.size()) {
    const Call& call = calls[*fewest];
    refuse_at(call.first_caller, call.position,
              fmt::format("rank {} never joins this {}",
                          trace_.communicators[communicator][fewest - calls_made.begin()],
                          word_of(trace_.collectives[call.place].operation)));
  }
}

void Assembly::complete_collectives() {
  for (std::int32_t communicator = 0; communicator < std::ssize(progress_); ++communicator) {
    check_all_took_part(communicator);
    const auto size = static_cast<int>(trace_.communicators[communicator].size());
    std::vector<Transfer> last_cells;
    std::shared_ptr<const Traffic> last_traffic;
    for (Call& joined : progress_[communicator].calls) {
      CollectiveCall& call = trace_.collectives[joined.place];
      call.blocks.resize(has_blocks(call.operation) ? size : 0);
      for (const Transfer& cell : joined.cells) {
        call.bytes = std::max(call.bytes, cell.size);
        if (!call.blocks.empty()) {
          call.blocks[cell.from] = cell.size;
        }
      }
      if (has_rows(call.operation)) {
        if (!last_traffic || joined.cells != last_cells) {
          last_traffic = std::make_shared<const Traffic>(size, joined.cells);
        }
        last_cells = std::move(joined.cells);
        call.traffic = last_traffic;
      }
    }
  }
}

void Assembly::set_unmodelled(Event& event, const std::string& name) {
  const auto [entry, is_new] = unmodelled_places_.try_emplace(name, trace_.unmodelled.size());
  if (is_new) {
    trace_.unmodelled.push_back({name});
  }
  UnmodelledCalls& calls = trace_.unmodelled[entry->second];
  ++calls.count;
  calls.time += event.duration;
  event.kind = Kind::unmodelled;
  event.link = entry->second;
}

}  // namespace collbench::trace
