#include "benchmarks/sweep/usage_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "benchmarks/sweep/axes.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {

void refuse_overwriting_inputs(const std::vector<std::string>& outputs, const SweepOptions& options,
                               const std::string& config) {
  std::vector<std::string> inputs{options.platform, options.tuning, config};
  std::ranges::copy(options.patterns, std::back_inserter(inputs));
  std::ranges::copy(options.arrivals, std::back_inserter(inputs));
  for (const std::string& output : outputs) {
    const auto is_output = [&](const std::string& input) {
      std::error_code no_such_file;
      return std::filesystem::equivalent(input, output, no_such_file);
    };
    if (std::ranges::any_of(inputs, is_output)) {
      throw InputError(fmt::format("{} is an input too; name another file for the output", output));
    }
  }
}

void warn_of_collectives_left_out(const SweepOptions& options, const Sweep& sweep) {
  if (options.collectives.empty()) {
    return;
  }
  for (const Collective collective : parse_collectives(options.collectives)) {
    if (std::ranges::count(sweep.cells(), collective, &Cell::collective) == 0) {
      fmt::print(stderr, "warning: {0} is left out: -a matches nothing in `collbench list {0}`\n",
                 name_of(collective));
    }
  }
}

}  // namespace collbench
