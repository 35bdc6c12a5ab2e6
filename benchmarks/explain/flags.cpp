#include <memory>

#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/explain/options.hpp"
#include "benchmarks/sweep/flags.hpp"

namespace collbench {
namespace {

Flags explain_flags(ExplainOptions& explain) {
  return {{"collective", &explain.collective, "", {.required = true}},
          {"-a,--variant,--variants",
           &explain.variant,
           "With parameters: knomial:radix=8",
           {.required = true}},
          {"--ranks",
           &explain.ranks,
           "Default: the platform's or cluster's, else 8",
           {.limits = rank_count_limits}},
          {"-m,--message-size", &explain.size, "Bytes per rank; default 1K"},
          {"--root", &explain.root, "", {.shows_default = true}},
          {"--noncommutative", &explain.noncommutative, "The operation needs rank order"},
          {"--speeds", &explain.speeds, "Relative speeds, as in 1,1,0.25,0.25"},
          {"--platform", &explain.platform, "From `calibrate`"},
          {"--cluster", &explain.cluster, "A cluster's name or file", {.excludes = {"--platform"}}},
          {"--pattern", &explain.pattern, "Traffic of alltoallv and gatherv"},
          seed_flag(explain.seed),
          {"--json", &explain.json, "For programs, and for `collbench-report explain`"}};
}

}  // namespace

Subcommand explain_subcommand() {
  const auto options = std::make_shared<ExplainOptions>();
  return {.name = "explain",
          .summary = "Show a variant's schedule",
          .flags = explain_flags(*options),
          .execute = [options] { return execute(*options); }};
}

}  // namespace collbench
