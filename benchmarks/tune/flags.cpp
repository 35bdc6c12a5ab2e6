#include <memory>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/sweep/flags.hpp"
#include "benchmarks/tune/options.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

Flags tune_flags(TuneOptions& tune) {
  SweepOptions& sweep = tune.sweep;
  const Flags cells{
      {"collective", &sweep.collectives,
       "Names, or all; default: bcast, gather, gatherv, reduce, allreduce and alltoallv"},
      {"-o,--output", &tune.output, "Tuning file to write", {.required = true, .not_empty = true}},
      {"-m,--message-size", &sweep.sizes,
       "MIN:MAX (doubling) or A,B,C; default 8 sizes from 8 to 1M"},
      {"-a,--variants",
       &sweep.variants,
       "Only these compete with native; default all",
       {.commas = true}},
      {"--pattern", &sweep.patterns,
       "Irregular counts and graphs of neighbours; give it again for more"},
      {"--root",
       &sweep.root,
       "Ranks as in 0,1, or rotate for one of each speed class",
       {.shows_default = true}}};
  const Flags session{
      {"--platform", &sweep.platform, "Speeds from `calibrate`; default: measure them"},
      {"--time-limit",
       &tune.time_limit_seconds,
       "As in 90, 15m or 2h; the largest sizes are left out first; default 300, or 22 with a "
       "profile",
       {.limits = {{0.001, max_seconds_in_flags}}, .is_time = true}},
      {"--ompi-rules", &tune.ompi_rules, "Also write Open MPI's dynamic rules to this file"},
      {"--mpich-rules",
       &tune.mpich_rules,
       "Also write MPICH's selection file under this name",
       {.excludes = {"--ompi-rules"}}},
      {"--unsafe-ompi-rules",
       &tune.unsafe_ompi_rules,
       "Allow rules that break on mixed datatypes or non-commutative operations",
       {.needs = {"--ompi-rules"}}},
      {"--force", &tune.force, "Overwrite files that exist"},
      {"--resume", &tune.resume, "Tune only what the tuning file lacks", {.excludes = {"--force"}}},
      seed_flag(sweep.seed)};
  const Flags program{{"--profile",
                       &tune.profile,
                       "Tune the calls of the program that `exec --profile` recorded",
                       {.not_empty = true,
                        .excludes = {"collective", "-m", "--pattern", "--root", "-T", "--op",
                                     "--resume", "--ompi-rules", "--mpich-rules"}}}};
  return joined({cells, reduction_flags(sweep), session, program});
}

int run_tune(const TuneOptions& options) {
  refuse_lone_rank();
  if (options.profile.empty()) {
    return execute(options);
  }
#ifdef COLLBENCH_SIMULATED
  throw InputError("--profile times the preload, which does not run in the simulator");
#else
  return tune_for_program(options);
#endif
}

}  // namespace

Subcommand tune_subcommand() {
  const auto options = std::make_shared<TuneOptions>();
  return {.name = "tune",
          .summary = "Find the best variant for each size (under mpirun)",
          .flags = tune_flags(*options),
          .execute = [options] { return run_tune(*options); },
          .needs_mpi = true};
}

}  // namespace collbench
