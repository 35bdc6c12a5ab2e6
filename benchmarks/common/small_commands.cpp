#include <fmt/core.h>

#include "benchmarks/cli/commands.hpp"
#include "benchmarks/common/session.hpp"
#include "benchmarks/common/table.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/results/csv.hpp"
#include "harness/testbed/launch.hpp"

namespace collbench {
namespace {

// Even an empty cell takes two bytes of text, and a larger file could not be read back.
constexpr int max_printed_ranks = 8192;

int print_once(const std::string& text) {
  if (is_output_rank()) {
    fmt::print("{}", text);
  }
  return 0;
}

// Bad usage is refused before a cluster is built for it.
void check_inner_command(const TestbedOptions& options) {
  if (!options.command.empty() && is_subcommand(options.command[0])) {
    parse_command_line(options.command, read_config);
  }
}

}  // namespace

int execute(const PrintText& options) {
  return print_once(options.text);
}

int execute(const ListOptions& options) {
  const ForcingSession forcing;
  std::string csv = "collective,variant,description\n";
  Table table{{"collective", "variant", "description", "parameters"}};
  for (const Collective collective :
       options.collectives.empty() ? all_collectives() : parse_collectives(options.collectives)) {
    for (const Variant& variant : variants_of(collective)) {
      csv += fmt::format("{},{},{}\n", name_of(collective), variant.name(),
                         csv_cell(variant.description));
      table.add({name_of(collective), variant.name(), variant.description,
                 format_parameters(variant.parameters)});
    }
  }
  return print_once(options.csv ? csv : table.text());
}

int execute(const PatternOptions& options) {
  if (options.ranks > max_printed_ranks) {
    throw InputError(fmt::format("a matrix is printed for at most {} ranks, not {}",
                                 max_printed_ranks, options.ranks));
  }
  const Pattern pattern{options.pattern, options.ranks, options.seed};
  const Bytes size = one_size(options.size, pattern.own_size());
  if (options.gatherv_root) {
    check_root(*options.gatherv_root, options.ranks);
  }
  return print_once(format_matrix(options.gatherv_root
                                      ? pattern.gatherv(size, *options.gatherv_root)
                                      : pattern.alltoallv(size)));
}

int execute(const LabOptions& options) {
  check_inner_command(options);
  return run_lab(options);
}

int execute(const SimOptions& options) {
  check_inner_command(options);
  return run_sim(options);
}

}  // namespace collbench
