
#include "benchmarks/sweep/flags.hpp"

namespace collbench {

Flags sweep_flags(SweepOptions& sweep, const std::string& platform_help) {
  const Flags cases{{"collective", &sweep.collectives,
                     "Names from `collbench list`, or all; default: the common ones"},
                    {"-a,--variants",
                     &sweep.variants,
                     "Names or globs, with parameters: native*,knomial:radix=8:segment=16K",
                     {.commas = true}},
                    {"-m,--message-size", &sweep.sizes,
                     "Bytes per rank: MIN:MAX (doubling) or A,B,C; default 8:1M"}};
  const Flags conditions{
      {"--root", &sweep.root, "A rank, or rotate", {.shows_default = true}},
      {"--speeds", &sweep.speeds,
       "Throttle the ranks, as in 1,1,0.25,0.25; give it again to sweep"},
      {"--pattern", &sweep.patterns,
       "Irregular counts and graphs of neighbours, by name or file; give it again to sweep"},
      {"--arrival", &sweep.arrivals,
       "together, late, random, staircase or a file; give it again to sweep"},
      {"--platform", &sweep.platform, platform_help},
      seed_flag(sweep.seed)};
  return joined({cases, reduction_flags(sweep), conditions});
}

Flags reduction_flags(SweepOptions& sweep) {
  return {{"-T,--type", &sweep.type, "For reductions: char short int long float double"},
          {"--op",
           &sweep.op,
           "sum prod min max band bor bxor noncommutative",
           {.shows_default = true}}};
}

Flag seed_flag(std::uint64_t& seed) {
  return {"--seed",
          &seed,
          "Seed of random patterns and of the variants' order",
          {.shows_default = true}};
}

Flag model_flag(std::string& model, const std::string& help) {
  return {"--model",
          &model,
          help,
          {.choices = {"hockney", "loggp", "loggps", "loggpo"},
           .ignores_case = true,
           .shows_default = true}};
}

}  // namespace collbench
