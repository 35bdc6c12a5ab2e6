// Writes MPICH's rules for 4 ranks from made-up times, and prints the command that uses them.
#include <fmt/core.h>

#include "benchmarks/tune/library_rules.hpp"
#include "benchmarks/tune/mpich_launch.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/results/output_file.hpp"

int main(int /*argc*/, char** argv) {
  using namespace collbench;
  constexpr int ranks = 4;
  const ForcingSession forcing;
  std::vector<Series> series;
  std::vector<Variant> forced;
  for (const auto& [collective, name] :
       {std::pair{Collective::bcast, "native-pipelined_tree:segment=16K"},
        {Collective::allreduce, "native-ring"},
        {Collective::allgather, "native-ring"},
        {Collective::alltoall, "native-brucks"}}) {
    forced.push_back(find_variant(collective, name));
    series.push_back(
        {{.collective = collective},
         {{.size = 64 * KiB, .timings = {{"native", 2}, {name, 1}}, .beat_native = {name}}}});
  }
  const LibraryRules rules = format_mpich_rules(series, ranks, forced, built_in_mpich_rules());
  replace_file(argv[1], rules.text);
  fmt::print("{}\n", mpich_rules_command(argv[1], ranks, rules.collectives));
}
