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
          (variant.is_library() && !forces_native)) {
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
      EXPECT_TRUE(served.contains(family) || may_refuse.contains(family))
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
        {alltoallv, {"linear", "pairwise", "phases", "delay"}}};
    static const Names on_several{{bcast, {"pipeline", "two-level", "two-level-shared"}},
                                  {gather, {"saturating", "two-level", "two-level-shared"}},
                                  {gatherv, {"saturating", "size-aware"}},
                                  {reduce, {"pipeline", "two-level", "two-level-shared"}},
                                  {allreduce, {"pipeline", "two-level", "two-level-shared"}},
                                  {alltoallv, {"delay"}}};
    return (speeds_file().empty() ? on_one_node : on_several).at(collective);
  }

  void under_every_variant(const std::function<void(Collective)>& check) const {
    for (const Collective collective : library_collectives()) {
      under_every_variant(collective, [&] { check(collective); });
    }
  }

  // One ordinary call, checked.
  static void expect_plain_call(Collective collective, MPI_Comm comm, int count, int root = 0) {
    int me = 0;
    int size = 0;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    const Ints counts(size, count);
    Ints starts(size);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    Ints in = counting(count, me * count);
    Ints wanted = counting(size * count);
    if (combines(collective) || collective == Collective::bcast) {
      wanted.resize(count);
    }
    for (int i = 0; combines(collective) && i < count; ++i) {
      wanted[i] = size * i + count * size * (size - 1) / 2;
    }
    Ints out = collective == Collective::bcast && me == root ? wanted : Ints(wanted.size());
    switch (collective) {
      case Collective::bcast:
        bcast(out.data(), count, MPI_INT, root, comm);
        break;
      case Collective::gather:
        gather(in.data(), count, MPI_INT, out.data(), count, MPI_INT, root, comm);
        break;
      case Collective::gatherv:
        gatherv(in.data(), count, MPI_INT, out.data(), counts.data(), starts.data(), MPI_INT, root,
                comm);
        break;
      case Collective::reduce:
        reduce(in.data(), out.data(), count, MPI_INT, MPI_SUM, root, comm);
        break;
      case Collective::allreduce:
        allreduce(in.data(), out.data(), count, MPI_INT, MPI_SUM, comm);
        break;
      case Collective::alltoallv:
        in.resize(wanted.size());
        for (int i = 0; i < size * count; ++i) {
          in[i] = me * count + i % count + 1'000'000 * (i / count);
          wanted[i] += 1'000'000 * me;
        }
        alltoallv(in.data(), counts.data(), starts.data(), MPI_INT, out.data(), counts.data(),
                  starts.data(), MPI_INT, comm);
        break;
      default:
        ADD_FAILURE() << "the library does not offer it";
    }
    const bool has_result = me == root || collective == Collective::bcast || !has_root(collective);
    EXPECT_TRUE(!has_result || out == wanted) << name_of(collective) << " of " << count;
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
