#include "collectives/schedule/checker/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collbench::checker {

Memory::Memory(const Problem& problem, const std::vector<Schedule>& schedules, Budget& budget)
    : problem_{problem}, schedules_{schedules}, budget_{budget}, buffers_(problem.ranks) {
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    write(rank, {problem.initial_data(rank), rank, 0, no_step});
  }
}

void Memory::move(Rank from, StepId reader, Rank to, StepId writer) {
  const Range source = range_read(schedules_[from].steps[reader]);
  const Range target = range_written(schedules_[to].steps[writer]);
  for (const Piece& piece : read(from, reader, source)) {
    const Range place = target.slice(piece.place.offset - source.offset, piece.place.size);
    write(to, {place, piece.term, piece.origin, writer});
  }
}

void Memory::combine(Rank rank, StepId id) {
  const Schedule& schedule = schedules_[rank];
  const Range source = range_read(schedule.steps[id]);
  const Range target = range_written(schedule.steps[id]);
  const Bytes element = problem_.element_size;
  for (const Piece& left : read(rank, id, source)) {
    const Range facing = target.slice(left.place.offset - source.offset, left.place.size);
    for (const Piece& right : read(rank, id, facing)) {
      const Bytes left_origin = left.origin + right.place.offset - facing.offset;
      if (left_origin != right.origin) {
        throw fault_at(rank, schedule, id,
                       fmt::format("combines input offset {} with input offset {} in {}",
                                   left_origin, right.origin, describe(right.place)));
      }
      if (right.origin % element != 0 || right.place.size % element != 0) {
        throw fault_at(
            rank, schedule, id,
            fmt::format("cuts an element of {} bytes in {}", element, describe(right.place)));
      }
      write(rank, {right.place, combined(left.term, right.term), right.origin, id});
    }
  }
}

std::vector<Piece> Memory::pieces(Rank rank, Range range) {
  std::vector<Piece> found;
  buffer(rank, range).each_in(range, [&](Range part, const Content& content) {
    const Bytes origin = part.offset + content.shift;
    if (!found.empty() && found.back().term == content.term &&
        found.back().origin + found.back().place.size == origin) {
      found.back().place.size += part.size;
    } else {
      found.push_back({part, content.term, origin, content.writer});
    }
  });
  budget_.spend(found.size());
  return found;
}

std::vector<Rank> Memory::inputs_of(Term term, int limit) const {
  std::vector<Rank> inputs;
  std::vector<Term> open{term};
  while (!open.empty() && std::ssize(inputs) < limit) {
    const Term next = open.back();
    open.pop_back();
    if (next < problem_.ranks) {
      inputs.push_back(next);
    } else {
      const auto [left, right] = operands_[next - problem_.ranks];
      open.insert(open.end(), {right, left});
    }
  }
  return inputs;
}

ByteMap<Memory::Content>& Memory::buffer(Rank rank, Range range) {
  return buffers_[rank][static_cast<std::size_t>(range.buffer)];
}

std::vector<Piece> Memory::read(Rank rank, StepId id, Range range) {
  std::vector<Piece> found = pieces(rank, range);
  if (const auto unset = std::ranges::find(found, no_term, &Piece::term); unset != found.end()) {
    throw fault_at(rank, schedules_[rank], id, "reads uninitialised " + describe(unset->place));
  }
  return found;
}

void Memory::write(Rank rank, const Piece& piece) {
  buffer(rank, piece.place)
      .assign(piece.place, {piece.term, piece.origin - piece.place.offset, piece.writer});
}

Term Memory::combined(Term left, Term right) {
  const auto next = static_cast<Term>(problem_.ranks + operands_.size());
  const auto [entry, is_new] = terms_.try_emplace(std::int64_t{left} << 32 | right, next);
  if (is_new) {
    operands_.emplace_back(left, right);
  }
  return entry->second;
}

}  // namespace collbench::checker
