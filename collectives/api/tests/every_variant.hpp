#pragma once

#include <gtest/gtest.h>

#include <collbench/collbench.hpp>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "collectives/api/tests/sample_call.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {

using Ints = std::vector<int>;
using OwnedComm = Owned<MPI_Comm, MPI_Comm_free>;

inline constexpr int untouched = -7;

inline Ints counting(int count, int first = 0) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

inline OwnedType contiguous(int count, MPI_Datatype element) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(count, element, &type);
  return commit(type);
}

inline OwnedType resized(MPI_Datatype element, MPI_Aint extent) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(element, 0, extent, &type);
  return commit(type);
}

inline OwnedComm copy_of(MPI_Comm original) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(original, &copy);
  return OwnedComm{copy};
}

class LibraryTest : public testing::Test {
 protected:
  LibraryTest() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
    // Open MPI would run another algorithm for as few elements as some checks have.
    may_refuse = {
        "native-split_binary_tree",      "native-scatter_allgather", "native-ring",
        "native-scatter_allgather_ring", "native-segmented_ring",    "native-rabenseifner"};
    // MPICH's need several nodes, equal blocks, or a predefined operation on enough elements.
    may_refuse.insert({"native-smp", "native-noncommutative", "native-reduce_scatter_gather",
                       "native-reduce_scatter_allgather"});
    if (ranks != 2) {
      may_refuse.insert(
          {"native-two_proc", "native-neighbor", "allgather=native-recursive_doubling",
           "allgatherv=native-recursive_doubling", "native-scatter_recursive_doubling_allgather"});
    }
    if (speeds_file().empty()) {
      may_refuse.insert("two-level-shared");
    }
  }

  // On several nodes a tuning file gives the speeds, which would otherwise be measured each time.
  static std::string speeds_file() {
    const char* const path = std::getenv("COLLBENCH_TUNING");
    return path == nullptr ? "" : path;
  }

  void force(const std::string& list) const {
    EXPECT_TRUE(reconfigure(world, {.tuning_file = speeds_file(), .force = list}));
  }

  // `native` is left out, as the MPI library's own behaviour, and `auto`, as one of the others.
  // With a file of speeds it takes only the variants to which they make a difference.
  void under_every_variant(Collective collective, const std::function<void()>& check) const {
    std::set<std::string> served;
    std::set<std::string> expected = named_variants(collective);
    for (const Variant& variant : variants_of(collective)) {
      if (variant.kind == VariantKind::library || variant.kind == VariantKind::automatic ||
          (!variant.needs.speeds && !speeds_file().empty()) ||
          (variant.is_library() && (!forces_native || variant.forced->needs_own_launch ||
                                    !suits_applications(*variant.forced)))) {
        continue;
      }
      const std::string forced = name_of(collective) + "=" + variant.name();
      SCOPED_TRACE(forced);
      force(forced);
      const std::int64_t before = statistics(world).handled;
      check();
      expected.insert(variant.family);
      if (statistics(world).handled > before) {
        served.insert(variant.family);
      }
    }
    for (const std::string& family : expected) {
      EXPECT_TRUE(served.contains(family) || may_refuse.contains(family) ||
                  may_refuse.contains(name_of(collective) + "=" + family))
          << name_of(collective) << "=" << family << " served no call";
    }
  }

  // These are expected even if the list of variants should lose them.
  static std::set<std::string> named_variants(Collective collective) {
    using enum Collective;
    using Names = std::map<Collective, std::set<std::string>>;
    static const Names on_one_node{
        {bcast, {"linear", "chain", "binomial", "scatter-allgather", "pipeline", "shared"}},
        {gather, {"linear", "binomial", "saturating", "shared"}},
        {gatherv, {"linear", "binomial", "size-aware"}},
        {reduce, {"linear", "binomial", "rabenseifner", "pipeline", "shared"}},
        {allreduce, {"recursive-doubling", "ring", "rabenseifner", "pipeline", "shared"}},
        {alltoallv, {"linear", "pairwise", "phases", "delay"}},
        {scatter, {"linear", "binomial", "delay"}},
        {scatterv, {"linear", "binomial", "delay"}},
        {allgather, {"ring", "bruck", "forest"}},
        {allgatherv, {"ring", "bruck", "forest"}},
        {alltoall, {"pairwise"}},
        {alltoallw, {"linear", "pairwise", "delay"}},
        {reduce_scatter, {"pairwise", "ring", "forest"}},
        {reduce_scatter_block, {"pairwise", "ring", "forest"}}};
    static const Names on_several{{bcast, {"pipeline", "two-level", "two-level-shared"}},
                                  {gather, {"saturating", "two-level", "two-level-shared"}},
                                  {gatherv, {"saturating", "size-aware"}},
                                  {reduce, {"pipeline", "two-level", "two-level-shared"}},
                                  {allreduce, {"pipeline", "two-level", "two-level-shared"}},
                                  {alltoallv, {"delay"}},
                                  {scatter, {"delay"}},
                                  {scatterv, {"delay"}},
                                  {allgather, {"forest"}},
                                  {allgatherv, {"forest"}},
                                  {alltoall, {"leaders"}},
                                  {alltoallw, {"delay"}},
                                  {reduce_scatter, {"forest"}},
                                  {reduce_scatter_block, {"forest"}}};
    return (speeds_file().empty() ? on_one_node : on_several).at(collective);
  }

  void under_every_variant(const std::function<void(Collective)>& check) const {
    for (const Collective collective : library_collectives()) {
      under_every_variant(collective, [&] { check(collective); });
    }
  }

  // One ordinary call, checked.
  static void expect_plain_call(Collective collective, MPI_Comm comm, int count, int root = 0) {
    SampleCall sample{collective, comm, count, root};
    sample.call();
    EXPECT_TRUE(sample.is_right()) << name_of(collective) << " of " << count;
  }

  // A schedule for every collective.
  void force_schedules() const {
    force(
        "bcast=binomial,gather=binomial,gatherv=binomial,reduce=binomial,allreduce=ring,"
        "alltoallv=pairwise,scatter=binomial,scatterv=linear,allgather=ring,allgatherv=bruck,"
        "alltoall=pairwise,alltoallw=pairwise,reduce_scatter=pairwise,"
        "reduce_scatter_block=recursive-halving");
  }

  MPI_Comm world = MPI_COMM_WORLD;
  Rank rank = 0;
  int ranks = 0;
  // Whether Open MPI's own algorithms count among the variants.
  bool forces_native = true;
  // Every other variant must have served a call of the check.
  std::set<std::string> may_refuse;
};

}  // namespace collbench
