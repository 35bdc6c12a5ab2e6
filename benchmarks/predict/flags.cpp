#include <memory>

#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/predict/options.hpp"
#include "benchmarks/sweep/flags.hpp"

namespace collbench {
namespace {

Flags scaling_flags(ScalingOptions& scaling) {
  return {
      {"--ranks",
       &scaling.ranks,
       "Rank counts instead of the platform's: 64,1024",
       {.limits = rank_count_limits, .commas = true}},
      {"--ranks-per-node",
       &scaling.ranks_per_node,
       "Instead of the platform's placement",
       {.limits = rank_count_limits}},
      {"--latency-factor",
       &scaling.latency_factor,
       "Multiplies latencies between nodes",
       {.limits = {{0, 1000}}}},
      {"--rate-factor", &scaling.rate_factor, "Multiplies link rates", {.limits = {{0.001, 1000}}}},
      {"--compute-factor",
       &scaling.compute_factor,
       "Multiplies a trace's compute times",
       {.limits = {{0, 1000}}, .needs = {"--trace"}}}};
}

Flags predict_flags(PredictCommandOptions& predict) {
  const Flags inputs{{"--trace",
                      &predict.trace,
                      "Replay the program that COLLBENCH_TRACE recorded",
                      {.excludes = {"collective", "-m", "-T", "--op", "--root", "--pattern",
                                    "--arrival", "--seed"}}},
                     {"--tuning",
                      &predict.sweep.tuning,
                      "Also replay it under these rules from `tune`",
                      {.needs = {"--trace"}}},
                     {"--cluster",
                      &predict.cluster,
                      "A cluster's name or file, instead of a platform",
                      {.excludes = {"--platform"}}},
                     model_flag(predict.model, "Cost model")};
  const Flags outputs{
      {"--export-patterns",
       &predict.export_folder,
       "Write the trace's matrices and arrival times into this folder",
       {.needs = {"--trace"}}},
      {"-o,--output", &predict.output, "Result CSV; with --trace, each rank's times"},
      {"--force", &predict.force, "Overwrite files that exist"}};
  return joined({sweep_flags(predict.sweep, "Speeds from `calibrate`"), inputs,
                 scaling_flags(predict.scaling), outputs});
}

}  // namespace

Subcommand predict_subcommand(const Arguments& arguments) {
  const auto options = std::make_shared<PredictCommandOptions>();
  options->arguments = arguments;
  return {.name = "predict",
          .summary = "Price collectives or a traced program under a model",
          .flags = predict_flags(*options),
          .execute = [options] { return execute(*options); }};
}

}  // namespace collbench
