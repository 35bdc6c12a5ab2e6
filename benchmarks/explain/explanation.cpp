#include "benchmarks/explain/explanation.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/explain/network_text.hpp"
#include "collectives/base/text.hpp"
#include "harness/results/json_files.hpp"
#include "harness/testbed/cluster.hpp"

namespace collbench {
namespace {

constexpr const char* buffer_names[] = {"input", "output", "scratch"};
constexpr const char* action_names[] = {"send",       "receive",  "combine", "copy",
                                        "hold_until", "hold_for", "compute"};

std::string range_text(Range range) {
  return range.size == 0 ? "a token"
                         : fmt::format("{}[{}, {})", buffer_names[static_cast<int>(range.buffer)],
                                       range.offset, range.end());
}

std::string step_text(const Step& step) {
  switch (step.action) {
    case Action::send:
      return fmt::format("send {} to rank {}{}", range_text(step.source), step.peer,
                         step.synchronous ? ", synchronously" : "");
    case Action::receive:
      return fmt::format("receive {} from rank {}", range_text(step.target), step.peer);
    case Action::combine:
      return fmt::format("combine {} into {}", range_text(step.source), range_text(step.target));
    case Action::copy:
      return fmt::format("copy {} to {}", range_text(step.source), range_text(step.target));
    case Action::hold_until:
      return fmt::format("hold until {} after entry", format_time(step.delay));
    case Action::hold_for:
      return fmt::format("hold for {}", format_time(step.delay));
    case Action::compute:
      return fmt::format("compute for {}", format_time(step.delay));
  }
  return "";
}

std::string range_json(Range range) {
  return fmt::format(R"({{"buffer":"{}","offset":{},"bytes":{}}})",
                     buffer_names[static_cast<int>(range.buffer)], range.offset, range.size);
}

std::string step_json(const Step& step) {
  std::string fields;
  if (step.peer != no_rank) {
    fields += fmt::format(R"("peer":{},"tag":{},"synchronous":{},)", step.peer, step.tag,
                          step.synchronous);
  }
  if (step.action == Action::hold_until || step.action == Action::hold_for ||
      step.action == Action::compute) {
    fields += fmt::format(R"("delay_us":{},)", to_us(step.delay));
  } else {
    fields += step.action == Action::receive ? "" : R"("source":)" + range_json(step.source) + ",";
    fields += step.action == Action::send ? "" : R"("target":)" + range_json(step.target) + ",";
  }
  return fmt::format(R"({{"action":"{}",{}"after":[{}]}})",
                     action_names[static_cast<int>(step.action)], fields,
                     fmt::join(step.after, ","));
}

}  // namespace

std::string as_text(const Explanation& explanation) {
  const auto& [variant, detail, problem, platform, schedules, prediction, bound, network,
               why_unchecked] = explanation;
  std::string text = fmt::format(
      "{} {}, {} ranks, {} bytes{}{}\n{}.\n"
      "Predicted: {}; {}.\n",
      name_of(problem.collective), variant, problem.ranks, problem.bytes,
      has_root(problem.collective) ? fmt::format(", root {}", problem.root) : "",
      detail.empty() ? "" : " (" + detail + ")",
      why_unchecked.empty() ? "Checked: right data, no race, no deadlock"
                            : "Not checked: " + why_unchecked,
      format_time(prediction.finish),
      bound ? "lower bound: " + format_time(*bound) : no_tree_warning);
  text += network ? network_text(*network, prediction.finish) : "";
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    text += fmt::format("\nrank {}, done at {}\n", rank, format_time(prediction.rank_finish[rank]));
    int id = 0;
    for (const Step& step : schedules[rank].steps) {
      text += fmt::format("{:5}  {}{}{}\n", id++, step_text(step),
                          step.after.empty() ? "" : ", after ", fmt::join(step.after, " "));
    }
  }
  return text;
}

std::string as_json(const Explanation& explanation) {
  const auto& [variant, detail, problem, platform, schedules, prediction, bound, network,
               why_unchecked] = explanation;
  std::vector<std::string> ranks;
  for (const Schedule& schedule : schedules) {
    std::vector<std::string> steps;
    std::ranges::transform(schedule.steps, std::back_inserter(steps), step_json);
    ranks.push_back("[" + join(steps, ",") + "]");
  }
  return fmt::format(
      R"({{"format":"collbench-explain","format_version":1,"collective":"{}","variant":{},)"
      R"("ranks":{},"root":{},"bytes":{},"detail":{},"predicted_us":{},"bound_us":{},)"
      R"("checked":{},)"
      "\n\"speeds\":[{:.4g}],\n\"network\":{},\n\"messages\":{},\n\"steps\":[\n{}]}}\n",
      name_of(problem.collective), format_json_text(variant), problem.ranks,
      has_root(problem.collective) ? std::to_string(problem.root) : "null", problem.bytes,
      format_json_text(detail), to_us(prediction.finish),
      bound ? fmt::format("{}", to_us(*bound)) : "null", why_unchecked.empty(),
      fmt::join(relative_speeds(platform), ","), format_network(network),
      format_messages(prediction.messages), join(ranks, ",\n"));
}

}  // namespace collbench
