#include <fmt/core.h>
#include <memory>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/common/table.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/results/csv.hpp"

namespace collbench {
namespace {

struct ListOptions {
  std::vector<std::string> collectives;
  bool csv = false;
};

Flags list_flags(ListOptions& list) {
  return {{"collective", &list.collectives, "Default: all"},
          {"--csv", &list.csv, "As collective,variant,description,kind"}};
}

int list_variants(const ListOptions& options) {
  const ForcingSession forcing;
  std::string csv = "collective,variant,description,kind\n";
  Table table{{"collective", "variant", "description", "parameters"}};
  for (const Collective collective :
       options.collectives.empty() ? all_collectives() : parse_collectives(options.collectives)) {
    for (const Variant& variant : variants_of(collective)) {
      csv += fmt::format("{},{},{},{}\n", name_of(collective), variant.name(),
                         csv_cell(variant.description), name_of(variant.kind));
      table.add({name_of(collective), variant.name(), variant.description,
                 format_parameters(variant.parameters)});
    }
  }
  return print_once(options.csv ? csv : table.text());
}

}  // namespace

Subcommand list_subcommand() {
  const auto options = std::make_shared<ListOptions>();
  return {.name = "list",
          .summary = "Name every variant",
          .flags = list_flags(*options),
          .execute = [options] { return list_variants(*options); }};
}

}  // namespace collbench
