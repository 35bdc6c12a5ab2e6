#include <fmt/core.h>

#include <cstddef>
#include <numeric>

#include "collectives/schedule/checker/stages.hpp"

namespace collbench::checker {
namespace {

// The least MPI_TAG_UB that the standard allows.
constexpr int highest_tag = 32'767;

std::string describe_step(const Step& step) {
  const std::string source = checker::describe(step.source);
  const std::string target = checker::describe(step.target);
  switch (step.action) {
    case Action::send:
      return fmt::format("send {} to rank {}", source, step.peer);
    case Action::receive:
      return fmt::format("receive {} from rank {}", target, step.peer);
    case Action::combine:
      return fmt::format("combine {} into {}", source, target);
    case Action::copy:
      return fmt::format("copy {} to {}", source, target);
    case Action::compute:
      return "compute " + format_time(step.delay);
    default:
      return "hold " + format_time(step.delay);
  }
}

bool is_local(const Step& step) {
  return step.action == Action::combine || step.action == Action::copy;
}

// The complaints below are empty if there is nothing to complain of.
std::string range_complaint(const Problem& problem, Rank rank, Bytes scratch_size, Range range) {
  if (range.size == 0) {
    return "";
  }
  if (range.buffer == Buffer::input && problem.is_in_place(rank)) {
    return "uses the input buffer, which an in-place call does not have";
  }
  const Bytes size = range.buffer == Buffer::input    ? problem.input_size(rank)
                     : range.buffer == Buffer::output ? problem.output_capacity(rank)
                                                      : scratch_size;
  if (range.offset < 0 || range.size < 0 || range.size > size - range.offset) {
    return fmt::format("is out of range: the buffer has {} bytes", size);
  }
  return "";
}

std::string local_complaint(const Problem& problem, const Step& step) {
  const Range source = step.source;
  const Range target = step.target;
  if (source.size != target.size) {
    return "has operands of different sizes";
  }
  if (source.buffer == target.buffer && source.offset < target.end() &&
      target.offset < source.end()) {
    return "has operands that overlap";
  }
  if (step.action == Action::copy) {
    return "";
  }
  if (!combines(problem.collective)) {
    return "combines in a collective that has no operation";
  }
  // No type needs more alignment than divides its size.
  const Bytes alignment = std::gcd(problem.element_size, Bytes{alignof(std::max_align_t)});
  if (source.offset % alignment != 0 || target.offset % alignment != 0) {
    return fmt::format("has an operand that is not aligned to {} bytes", alignment);
  }
  return "";
}

std::string complaint(const Problem& problem, Rank rank, const Schedule& schedule, StepId id) {
  const Step& step = schedule.steps[id];
  for (const StepId earlier : step.after) {
    if (earlier < 0 || earlier >= id) {
      return fmt::format("waits for step {}, which is not an earlier one", earlier);
    }
  }
  const Range written = range_written(step);
  for (const Range range : {range_read(step), written}) {
    if (auto text = range_complaint(problem, rank, schedule.scratch_size, range); !text.empty()) {
      return text;
    }
  }
  const bool output_is_input =
      problem.spec().in_place == InPlace::always && problem.is_source(rank);
  if (written.size > 0 &&
      (written.buffer == Buffer::input || (written.buffer == Buffer::output && output_is_input))) {
    return "writes the caller's input";
  }
  if (step.action == Action::send || step.action == Action::receive) {
    if (step.peer < 0 || step.peer >= problem.ranks) {
      return "names a rank that does not exist";
    }
    if (step.tag < 0 || step.tag > highest_tag) {
      return fmt::format("has tag {}, but MPI promises only 0 to {}", step.tag, highest_tag);
    }
  }
  return is_local(step) ? local_complaint(problem, step) : "";
}

}  // namespace

std::string describe(Range range) {
  constexpr const char* names[] = {"input", "output", "scratch"};
  return range.size == 0 ? "a token"
                         : fmt::format("{}[{}, {})", names[static_cast<int>(range.buffer)],
                                       range.offset, range.end());
}

std::string describe(const Schedule& schedule, StepId id) {
  return fmt::format("step {} ({})", id, describe_step(schedule.steps[id]));
}

Fault fault_at(Rank rank, const Schedule& schedule, StepId id, const std::string& complaint) {
  return Fault{fmt::format("rank {} {} {}", rank, describe(schedule, id), complaint)};
}

Range range_read(const Step& step) {
  return (is_local(step) || step.action == Action::send) && step.source.size != 0 ? step.source
                                                                                  : Range{};
}

Range range_written(const Step& step) {
  return (is_local(step) || step.action == Action::receive) && step.target.size != 0 ? step.target
                                                                                     : Range{};
}

void check_form(const Problem& problem, Rank rank, const Schedule& schedule) {
  for (StepId id = 0; id < std::ssize(schedule.steps); ++id) {
    if (const std::string text = complaint(problem, rank, schedule, id); !text.empty()) {
      throw fault_at(rank, schedule, id, text);
    }
  }
}

}  // namespace collbench::checker
