// Legal but unusual buffers, types and operations, under every variant.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "collectives/api/tests/every_variant.hpp"
#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

class Arguments : public LibraryTest {};

// So many ints, a multiple of 10, described in one of several ways.
class Described {
 public:
  static constexpr int ways = 5;

  Described(int way, int ints, int blocks = 1) : way_{way % ways}, ints_{ints} {
    memory.assign(std::size_t{1} * blocks * ints * (way_ == 2 ? 2 : 1), untouched);
    MPI_Datatype made = MPI_DATATYPE_NULL;
    count = way_ == 1 || way_ == 3 ? ints / 10 : 1;
    if (way_ < 2) {
      type_ = contiguous(ints / count, MPI_INT);
    } else if (way_ == 2) {
      MPI_Type_vector(ints, 1, 2, MPI_INT, &made);
      type_ = resized(commit(made).get(), 2L * ints * sizeof(int));
    } else if (way_ == 3) {
      // No gap, but the halves are swapped.
      const int lengths[] = {5, 5};
      const int starts[] = {5, 0};
      MPI_Type_indexed(2, lengths, starts, MPI_INT, &made);
      type_ = commit(made);
    } else {
      MPI_Aint address = 0;
      MPI_Get_address(memory.data(), &address);
      MPI_Type_create_hindexed(1, &ints_, &address, MPI_INT, &made);
      type_ = commit(made);
    }
  }

  void* buffer() { return way_ == 4 ? MPI_BOTTOM : memory.data(); }
  MPI_Datatype type() const { return type_->get(); }

  Ints holding(const Ints& values) const {
    Ints laid_out(memory.size(), untouched);
    for (int i = 0; i < std::ssize(values); ++i) {
      laid_out[way_ == 2 ? 2 * i : way_ == 3 ? i - i % 10 + (i + 5) % 10 : i] = values[i];
    }
    return laid_out;
  }
  void fill(const Ints& values) { std::ranges::copy(holding(values), memory.begin()); }

  Ints memory;
  int count;

 private:
  int way_;
  int ints_;
  std::optional<OwnedType> type_;
};

class Mapping {
 public:
  explicit Mapping(Bytes size)
      : size_{size},
        start_{mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)} {}
  ~Mapping() { munmap(start_, size_); }

  template <class Element>
  Element* as() const {
    return static_cast<Element*>(start_);
  }

 private:
  Bytes size_;
  void* start_;
};

TEST_F(Arguments, BcastBetweenDifferentTypes) {
  const Ints values = counting(30'000);
  int step = 0;
  under_every_variant(Collective::bcast, [&] {
    for (const int root : {0, ranks - 1}) {
      Described mine{rank + step++, 30'000};
      if (rank == root) {
        mine.fill(values);
      }
      bcast(mine.buffer(), mine.count, mine.type(), root, world);
      EXPECT_TRUE(mine.memory == mine.holding(values));
    }
  });
}

TEST_F(Arguments, UnevenBlocksInAnyLayoutAndInPlace) {
  forces_native = ranks == 2;
  int step = 0;
  under_every_variant([&](Collective collective) {
    // Only what we handle: Open MPI's own allgatherv hangs on types of different sizes.
    const std::int64_t before = statistics(world).passed_on;
    expect_plain_call(collective, world, 40);
    for (int odd = 1; odd < 6 && statistics(world).passed_on == before; ++odd) {
      const Oddities oddities{.is_uneven = true,
                              .is_scattered = odd % 3 == 2,
                              .in_place = odd % 2 == 1,
                              .spacing = odd > 2 ? std::optional{4 * rank + ++step} : std::nullopt};
      SampleCall sample{collective, world, 40, odd % ranks, oddities};
      // The second call may be found in the call cache.
      for (int repeat = 0; repeat < (oddities.spacing ? 1 : 2); ++repeat) {
        sample.refill();
        sample.call();
        EXPECT_TRUE(sample.is_right()) << "case " << odd;
      }
    }
  });
}

TEST_F(Arguments, ScatteredReductionsKeepRankOrder) {
  // These reorder the operands, on all rank counts or on some.
  may_refuse.insert(
      {"ring", "forest", "recursive-halving", "native-recursive_halving", "native-pairwise"});
  for (const auto collective : {Collective::reduce_scatter, Collective::reduce_scatter_block}) {
    under_every_variant(collective, [&] {
      // Only what we handle: MPICH's own reduce_scatter_block crashes on the later cases.
      const std::int64_t before = statistics(world).passed_on;
      for (int odd = 0; odd < 4 && statistics(world).passed_on == before; ++odd) {
        const Oddities oddities{.is_uneven = true,
                                .in_place = odd % 2 == 1,
                                .keeps_order = true,
                                .spacing = odd > 1 ? std::optional{0} : std::nullopt};
        SampleCall sample{collective, world, 500, 0, oddities};
        sample.call();
        EXPECT_TRUE(sample.is_right()) << "case " << odd;
      }
    });
  }
}

TEST_F(Arguments, BcastDoesNotWriteAtTheRoot) {
  // Open MPI's scatter_allgather does.
  forces_native = false;
  constexpr int count = 64 * KiB;
  const Mapping memory{count};
  if (rank == 0) {
    std::memset(memory.as<char>(), 5, count);
    mprotect(memory.as<char>(), count, PROT_READ);
  }
  under_every_variant(Collective::bcast, [&] {
    if (rank != 0) {
      memory.as<char>()[count - 1] = 0;
    }
    bcast(memory.as<char>(), count, MPI_CHAR, 0, world);
    EXPECT_EQ(memory.as<char>()[count - 1], 5);
  });
}

TEST_F(Arguments, GatherBetweenDifferentTypes) {
  constexpr int ints = 3000;
  int step = 0;
  for (const Collective collective : {Collective::gather, Collective::gatherv}) {
    under_every_variant(collective, [&] {
      const int root = ++step % ranks;
      Described mine{rank + step, ints};
      Described all{step / 2, ints, ranks};
      mine.fill(counting(ints, rank * ints));
      const Ints counts(ranks, all.count);
      Ints starts(ranks);
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
      if (collective == Collective::gather) {
        gather(mine.buffer(), mine.count, mine.type(), all.buffer(), all.count, all.type(), root,
               world);
      } else {
        gatherv(mine.buffer(), mine.count, mine.type(), all.buffer(), counts.data(), starts.data(),
                all.type(), root, world);
      }
      EXPECT_TRUE(all.memory == all.holding(counting(rank == root ? ranks * ints : 0)));
    });
  }
}

// An error by the standard, but a common one, and only the root can see it.
TEST_F(Arguments, GatherWithMoreRoomThanIsSent) {
  under_every_variant(Collective::gather, [&] {
    Ints all(std::size_t{3} * ranks, untouched);
    Ints wanted = all;
    for (Rank peer = 0; rank == 0 && peer < ranks; ++peer) {
      wanted[3 * peer] = peer;
    }
    const std::int64_t before = statistics(world).handled;
    gather(&rank, 1, MPI_INT, all.data(), 3, MPI_INT, 0, world);
    // Open MPI's own trees misplace the blocks.
    EXPECT_TRUE(all == wanted || statistics(world).handled == before);
  });
}

TEST_F(Arguments, AlltoallvBetweenDifferentTypesWithBlocksInReverse) {
  constexpr int ints = 3000;
  int step = 0;
  under_every_variant(Collective::alltoallv, [&] {
    Described in{rank + ++step, ints, ranks};
    Described out{2 * rank + step, ints, ranks};
    Ints send_starts;
    Ints starts;
    Ints wanted;
    for (Rank peer = 0; peer < ranks; ++peer) {
      send_starts.push_back(peer * in.count);
      starts.push_back((ranks - 1 - peer) * out.count);
      std::ranges::copy(counting(ints, ((ranks - 1 - peer) * ranks + rank) * ints),
                        std::back_inserter(wanted));
    }
    in.fill(counting(ranks * ints, rank * ranks * ints));
    alltoallv(in.buffer(), Ints(ranks, in.count).data(), send_starts.data(), in.type(),
              out.buffer(), Ints(ranks, out.count).data(), starts.data(), out.type(), world);
    EXPECT_TRUE(out.memory == out.holding(wanted));
  });
}

TEST_F(Arguments, NothingToMoveLeavesNoStrayMessage) {
  const OwnedType empty = contiguous(0, MPI_INT);
  MPI_Datatype type = rank % 2 == 0 ? empty.get() : MPI_INT;
  const int count = rank % 2 == 0 ? 3 : 0;
  const Ints counts(ranks, count);
  const Ints zeros(ranks);
  int in = 1;
  int out = untouched;
  under_every_variant([&](Collective collective) {
    if (collective == Collective::bcast) {
      bcast(&out, count, type, 0, world);
    } else if (collective == Collective::gather) {
      gather(&in, count, type, &out, count, type, 1, world);
    } else if (collective == Collective::reduce) {
      reduce(&in, &out, 0, MPI_INT, MPI_SUM, 0, world);
    } else if (collective == Collective::allreduce) {
      allreduce(nullptr, nullptr, 0, MPI_INT, MPI_SUM, world);
    } else if (collective == Collective::gatherv) {
      gatherv(&in, count, type, &out, counts.data(), zeros.data(), type, 0, world);
    } else if (collective == Collective::alltoallv) {
      alltoallv(&in, counts.data(), zeros.data(), type, &out, counts.data(), zeros.data(), type,
                world);
    } else if (collective == Collective::scatter) {
      scatter(&in, count, type, &out, count, type, 1, world);
    } else if (collective == Collective::scatterv) {
      scatterv(&in, counts.data(), zeros.data(), type, &out, count, type, 0, world);
    } else if (collective == Collective::allgather) {
      allgather(&in, count, type, &out, count, type, world);
    } else if (collective == Collective::allgatherv) {
      allgatherv(&in, count, type, &out, counts.data(), zeros.data(), type, world);
    } else if (collective == Collective::alltoall) {
      alltoall(&in, count, type, &out, count, type, world);
    } else if (collective == Collective::alltoallw) {
      const std::vector types(ranks, type);
      alltoallw(&in, counts.data(), zeros.data(), types.data(), &out, counts.data(), zeros.data(),
                types.data(), world);
    } else if (collective == Collective::reduce_scatter) {
      reduce_scatter(nullptr, nullptr, zeros.data(), MPI_INT, MPI_SUM, world);
    } else {
      reduce_scatter_block(&in, &out, 0, MPI_INT, MPI_SUM, world);
    }
    EXPECT_EQ(out, untouched);
    expect_plain_call(collective, world, 3);
  });
}

TEST_F(Arguments, InPlaceAtTheRootReadsNoIgnoredArgument) {
  constexpr int count = 700;
  const int root = 2 % ranks;
  const Ints mine = counting(count, rank * count);
  // Reading through it would crash.
  auto* const wild = reinterpret_cast<int*>(8);
  const auto expect_gathered = [&](auto call) {
    Ints all(std::size_t{1} * ranks * count, untouched);
    std::ranges::copy(mine, all.begin() + rank * count);
    call(all.data());
    EXPECT_TRUE(rank != root || all == counting(ranks * count));
  };
  under_every_variant(Collective::gather, [&] {
    expect_gathered([&](int* all) {
      return rank == root
                 ? gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, count, MPI_INT, root, world)
                 : gather(mine.data(), count, MPI_INT, wild, -1, MPI_DATATYPE_NULL, root, world);
    });
  });
  const Ints counts(ranks, count);
  Ints starts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  under_every_variant(Collective::gatherv, [&] {
    expect_gathered([&](int* all) {
      return rank == root ? gatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, counts.data(),
                                    starts.data(), MPI_INT, root, world)
                          : gatherv(mine.data(), count, MPI_INT, wild, wild, wild,
                                    MPI_DATATYPE_NULL, root, world);
    });
  });
  const Ints largest = counting(count, (ranks - 1) * count);
  under_every_variant(Collective::reduce, [&] {
    Ints data = mine;
    reduce(rank == root ? MPI_IN_PLACE : data.data(), rank == root ? data.data() : wild, count,
           MPI_INT, MPI_MAX, root, world);
    EXPECT_TRUE(data == (rank == root ? largest : mine));
  });
  under_every_variant(Collective::allreduce, [&] {
    Ints data = mine;
    allreduce(MPI_IN_PLACE, data.data(), count, MPI_INT, MPI_MAX, world);
    EXPECT_TRUE(data == largest);
  });
}

TEST_F(Arguments, AlltoallvInPlaceWithZerosGapsAndASilentRank) {
  constexpr int room = 500;
  under_every_variant(Collective::alltoallv, [&] {
    Ints data(std::size_t{1} * ranks * room, untouched);
    Ints wanted = data;
    Ints counts;
    Ints starts;
    for (Rank peer = 0; peer < ranks; ++peer) {
      counts.push_back(rank == 2 || peer == 2 ? 0 : (rank + peer) % 3 * 200);
      starts.push_back((ranks - 1 - peer) * room + 7);
      std::fill_n(data.begin() + starts[peer], counts[peer], 100 * rank + peer);
      std::fill_n(wanted.begin() + starts[peer], counts[peer], 100 * peer + rank);
    }
    alltoallv(MPI_IN_PLACE, nullptr, nullptr, MPI_DATATYPE_NULL, data.data(), counts.data(),
              starts.data(), MPI_INT, world);
    EXPECT_TRUE(data == wanted);
  });
}

TEST_F(Arguments, DisplacementsPastTwoGibibytes) {
  constexpr int far = 300'000'000;
  const Mapping in{Bytes{far + 1} * 8};
  const Mapping out{Bytes{far + 1} * 8};
  Ints counts(ranks, 1);
  Ints starts = counting(ranks);
  starts[1] = far;
  double step = 0;
  under_every_variant(Collective::alltoallv, [&] {
    in.as<double>()[starts[0]] = in.as<double>()[far] = ++step + rank;
    alltoallv(in.as<double>(), counts.data(), starts.data(), MPI_DOUBLE, out.as<double>(),
              counts.data(), starts.data(), MPI_DOUBLE, world);
    EXPECT_TRUE(rank > 1 || out.as<double>()[far] == step + 1);
  });
  under_every_variant(Collective::scatterv, [&] {
    double mine = 0;
    in.as<double>()[far] = ++step;
    scatterv(in.as<double>(), counts.data(), starts.data(), MPI_DOUBLE, &mine, 1, MPI_DOUBLE, 0,
             world);
    EXPECT_TRUE(rank != 1 || mine == step);
  });
  under_every_variant(Collective::allgatherv, [&] {
    const double mine = ++step + rank;
    allgatherv(&mine, 1, MPI_DOUBLE, out.as<double>(), counts.data(), starts.data(), MPI_DOUBLE,
               world);
    EXPECT_EQ(out.as<double>()[far], step + 1);
  });
  // The last rank is silent, where there are more than two.
  counts.back() = ranks > 2 ? 0 : 1;
  under_every_variant(Collective::gatherv, [&] {
    const double mine = ++step + rank;
    gatherv(&mine, counts[rank], MPI_DOUBLE, out.as<double>(), counts.data(), starts.data(),
            MPI_DOUBLE, 0, world);
    EXPECT_TRUE(rank != 0 || out.as<double>()[far] == step + 1);
  });
}

// Needs 4 ranks and 14 GiB: run it with --gtest_also_run_disabled_tests.
TEST_F(Arguments, DISABLED_SubtreeAndStridedBlockPastTwoGibibytes) {
  constexpr int count = 135'000'000;
  const Mapping mine{Bytes{count} * 8};
  const Mapping all{Bytes{count} * 8 * 5};
  mine.as<double>()[count - 1] = rank + 1;
  under_every_variant(Collective::gather, [&] {
    gather(mine.as<double>(), count, MPI_DOUBLE, all.as<double>(), count, MPI_DOUBLE, 0, world);
    for (Rank peer = 0; rank == 0 && peer < ranks; ++peer) {
      EXPECT_EQ(std::exchange(all.as<double>()[Bytes{count} * (peer + 1) - 1], 0), peer + 1);
    }
  });
  force("bcast=binomial");
  all.as<double>()[Bytes{count} * 3 - 1] = rank == 0 ? 3 : 0;
  MPI_Datatype made = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, count, 2 * count, MPI_DOUBLE, &made);
  const OwnedType strided = commit(made);
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(world, rank < 2 ? 0 : 1 + rank, rank, &pair);
  const OwnedComm owned{pair};
  bcast(all.as<double>(), 1, strided.get(), 0, pair);
  EXPECT_EQ(all.as<double>()[Bytes{count} * 3 - 1], rank < 2 ? 3 : 0);
  EXPECT_EQ(statistics(pair).handled, rank < 2 ? 1 : 0);
}

// An element is a number and ten to the count of its digits. This says where they lie, in ints.
struct Spacing {
  int stride;
  int second;
};
Spacing spacing;

void join_digits(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    const int* const one = static_cast<int*>(left) + i * spacing.stride;
    int* const other = static_cast<int*>(right) + i * spacing.stride;
    other[0] += one[0] * other[spacing.second];
    other[spacing.second] *= one[spacing.second];
  }
}

TEST_F(Arguments, OperandsStayInRankOrderWithAndWithoutGaps) {
  // These reorder the operands, on all rank counts or on some.
  may_refuse.insert({"native-tree", "native-recexch", "native-recursive_multiplying",
                     "native-tsp_tree", "native-tsp_ring", "native-k_reduce_scatter_allgather"});
  may_refuse.insert({"ring", "greedy", "optimal", "slowest-first", "pipeline", "paced-pipeline",
                     "forest", "two-level", "leaders", "native-binary", "native-binomial",
                     "native-chain", "native-knomial", "native-pipeline", "native-rabenseifner",
                     "native-ring", "native-segmented_ring", "native-allgather_reduce"});
  constexpr int count = 3000;
  const OwnedOp join = create_op(join_digits, /*commutative=*/false);
  const int digits = std::stoi(std::string{"123456789"}.substr(0, ranks));
  const auto check = [&](std::optional<int> root, Spacing chosen, bool in_place) {
    spacing = chosen;
    MPI_Datatype made = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, spacing.second, MPI_INT, &made);
    const OwnedType type = resized(commit(made).get(), spacing.stride * sizeof(int));
    Ints in(std::size_t{1} * count * spacing.stride, untouched);
    Ints out = in;
    for (int i = 0; i < count; ++i) {
      (in_place ? out : in)[i * spacing.stride] = rank + 1;
      (in_place ? out : in)[i * spacing.stride + spacing.second] = 10;
    }
    const bool receives = rank == root.value_or(rank);
    const void* const input = !in_place ? in.data() : receives ? MPI_IN_PLACE : out.data();
    if (root) {
      reduce(input, out.data(), count, type.get(), join.get(), *root, world);
    } else {
      allreduce(input, out.data(), count, type.get(), join.get(), world);
    }
    if (receives) {
      EXPECT_EQ(std::ranges::count(out, digits), count);
      EXPECT_EQ(std::ranges::count(out, untouched), count * (spacing.stride - 2));
    }
  };
  under_every_variant(Collective::reduce, [&] {
    check(0, {2, 1}, false);
    check(3 % ranks, {2, 1}, false);
    check(3 % ranks, {5, 2}, true);
  });
  under_every_variant(Collective::allreduce, [&] {
    check({}, {2, 1}, false);
    check({}, {5, 2}, false);
    check({}, {3, 2}, true);
  });
}

TEST_F(Arguments, PairsWithAndWithoutPadding) {
  under_every_variant(Collective::allreduce, [&] {
    struct {
      double value;
      int index;
    } padded[2] = {{1.0 * rank, rank}, {-1.0 * rank, rank}};
    // The second call is found in the call cache.
    allreduce(MPI_IN_PLACE, padded, 2, MPI_DOUBLE_INT, MPI_MAXLOC, world);
    allreduce(MPI_IN_PLACE, padded, 2, MPI_DOUBLE_INT, MPI_MAXLOC, world);
    EXPECT_EQ((Ints{padded[0].index, padded[1].index}), (Ints{ranks - 1, 0}));
    Ints dense{rank, rank, -rank, rank};
    allreduce(MPI_IN_PLACE, dense.data(), 2, MPI_2INT, MPI_MINLOC, world);
    EXPECT_EQ(dense, (Ints{0, 0, 1 - ranks, ranks - 1}));
  });
}

TEST_F(Arguments, SumsHaveTheSameBitsOnEveryRankAndInEveryRepeat) {
  using Doubles = std::vector<double>;
  const Doubles terms{1e16, 1, -1e16, 1};
  Doubles mine(2500);
  for (std::size_t i = 0; i < mine.size(); ++i) {
    mine[i] = terms[(rank + i) % 4];
  }
  Random random{1, static_cast<std::uint64_t>(rank)};
  under_every_variant(Collective::allreduce, [&] {
    Doubles first;
    for (int repeat = 0; repeat < 5; ++repeat) {
      spin_until(now() + Time{random.below(300'000)});
      Doubles sum(mine.size());
      allreduce(mine.data(), sum.data(), std::ssize(mine), MPI_DOUBLE, MPI_SUM, world);
      if (repeat == 0) {
        first = sum;
        MPI_Bcast(first.data(), std::ssize(first), MPI_DOUBLE, 0, world);
      }
      EXPECT_TRUE(sum == first);
    }
  });
}

TEST_F(Arguments, AHandleThatComesBackAsAnotherTypeIsNotMistaken) {
  force("bcast=binomial");
  for (int way = 0; way < 2 * Described::ways; ++way) {
    Described mine{way, 10};
    mine.fill(counting(rank == 0 ? 10 : 0));
    bcast(mine.buffer(), mine.count, mine.type(), 0, world);
    EXPECT_EQ(mine.memory, mine.holding(counting(10)));
  }
}

}  // namespace
}  // namespace collbench
