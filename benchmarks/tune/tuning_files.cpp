#include "benchmarks/tune/tuning_files.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "benchmarks/tune/mpich_launch.hpp"
#include "benchmarks/tune/ompi_launch.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

bool write_or_print(const std::string& path, const std::string& text) {
  try {
    replace_file(path, text);
    return true;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "collbench: {}; its text is on the standard output\n", error.what());
    fmt::print("{}", text);
    return false;
  }
}

}  // namespace

void TuningFiles::save_progress(const Tuning& tuning) {
  // A pipe would get one version after another.
  if (is_special(options_.output)) {
    return;
  }
  try {
    replace_file(options_.output, format_tuning(tuning));
  } catch (const std::runtime_error& error) {
    if (!std::exchange(has_warned_, true)) {
      fmt::print(stderr, "warning: {}; if that lasts, the rules are printed at the end\n",
                 error.what());
    }
  }
}

bool TuningFiles::finish(const Tuning& tuning, const TuningTasks& tasks) const {
  // The tuning file comes last: once it is finished, --resume has nothing to make the other from.
  const int ranks = tuning.platform.ranks();
  const bool has_library_rules = (options_.ompi_rules.empty() || finish_ompi_rules(tasks, ranks)) &&
                                 (options_.mpich_rules.empty() || finish_mpich_rules(tasks, ranks));
  const bool has_tuning = write_or_print(options_.output, format_tuning(tuning));
  std::fflush(stdout);
  return has_library_rules && has_tuning;
}

bool TuningFiles::finish_ompi_rules(const TuningTasks& tasks, int ranks) const {
  const LibraryRules rules =
      format_ompi_rules(tasks.series, ranks, tasks.forced_variants(), options_.unsafe_ompi_rules);
  for (const std::string& hazard : rules.hazards) {
    if (options_.unsafe_ompi_rules) {
      fmt::print(stderr, "warning: in {}, {}\n", options_.ompi_rules, hazard);
    } else {
      fmt::print(stderr, "note: left out of {} without --unsafe-ompi-rules: {}\n",
                 options_.ompi_rules, hazard);
    }
  }
  if (!write_or_print(options_.ompi_rules, rules.text)) {
    return false;
  }
  fmt::print("For Open MPI alone: {}\n", ompi_rules_command(options_.ompi_rules, ranks));
  return true;
}

bool TuningFiles::finish_mpich_rules(const TuningTasks& tasks, int ranks) const {
  const LibraryRules rules =
      format_mpich_rules(tasks.series, ranks, tasks.forced_variants(), built_in_mpich_rules());
  if (!write_or_print(options_.mpich_rules, rules.text)) {
    return false;
  }
  fmt::print("For MPICH alone: {}\n",
             mpich_rules_command(options_.mpich_rules, ranks, rules.collectives));
  return true;
}

}  // namespace collbench
