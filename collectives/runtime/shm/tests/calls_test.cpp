#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <list>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/runtime/shm/window.hpp"

namespace {

// Stands in for several nodes.
int pretended_node = 0;

}  // namespace

int PMPI_Comm_split_type(MPI_Comm all, int /*type*/, int key, MPI_Info /*hints*/, MPI_Comm* part) {
  return PMPI_Comm_split(all, pretended_node, key, part);
}

namespace collbench {
namespace {

using enum Collective;
using namespace std::chrono_literals;
using Word = std::uint32_t;
using Words = std::vector<Word>;

// An element of three words, so that it divides no power of two: the map x -> a x + b, and a sum.
constexpr int map_words = 3;

void compose(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  const Word* first = static_cast<Word*>(left);
  Word* second = static_cast<Word*>(right);
  for (int i = 0; i < *count; ++i, first += map_words, second += map_words) {
    second[1] += first[1] * second[0];
    second[0] *= first[0];
    second[2] += first[2];
  }
}

// A prime period lets a long message be made and checked quickly, yet shows a misplaced chunk.
constexpr std::size_t period = map_words * 67;

Words period_of(std::uint64_t seed, Rank rank) {
  Random random{seed, static_cast<std::uint64_t>(rank)};
  Words words(period);
  std::ranges::generate(words, [&] { return static_cast<Word>(random.next()) | 1; });
  return words;
}

void repeat(const Words& words, Word* target, Bytes size) {
  for (std::size_t at = 0, count = size / sizeof(Word); at < count; at += period) {
    std::copy_n(words.data(), std::min(period, count - at), target + at);
  }
}

Words combined_period(const Problem& problem, std::uint64_t seed) {
  Words result = period_of(seed, 0);
  for (Rank rank = 1; rank < problem.ranks; ++rank) {
    Words next = period_of(seed, rank);
    if (int maps = period / map_words; problem.commutative) {
      std::ranges::transform(result, next, next.begin(), std::plus{});
    } else {
      compose(result.data(), next.data(), &maps, nullptr);
    }
    result = next;
  }
  return result;
}

class Shared : public testing::Test {
 protected:
  ~Shared() override { pretended_node = 0; }

  Prepared prepare(const Problem& problem) const {
    const std::vector<Variant> variants = shared_variants(problem.collective);
    return std::ranges::find(variants, family, &Variant::family)
        ->prepare(problem, {ranks, platform});
  }

  // Sends no message of its own, so that ranks may run ahead of each other.
  void call_and_check(const Problem& problem, std::uint64_t seed) const {
    Words input(problem.input_size(me) / sizeof(Word));
    Words output(problem.output_size(me) / sizeof(Word) + 1);
    Words wanted = output;
    if (problem.collective == gather && me == problem.root) {
      for (Rank rank = 0; rank < problem.ranks; ++rank) {
        repeat(period_of(seed, rank), &wanted[rank * input.size()], problem.bytes);
      }
    } else {
      repeat(problem.collective == bcast ? period_of(seed, 0) : combined_period(problem, seed),
             wanted.data(), problem.output_size(me));
    }
    if (problem.is_in_place(me)) {
      repeat(period_of(seed, me), &output[problem.input_in_output(me).offset / sizeof(Word)],
             problem.bytes);
    } else if (problem.collective != bcast) {
      repeat(period_of(seed, me), input.data(), problem.bytes);
    } else if (me == problem.root) {
      output = wanted;
    }
    prepare(problem).runnable->run({problem.is_in_place(me) ? nullptr : input.data(), output.data(),
                                    problem.commutative ? MPI_UINT32_T : map_type.get(),
                                    problem.commutative ? MPI_SUM : map_op.get()});
    EXPECT_TRUE(output == wanted) << name_of(problem.collective) << " of " << problem.bytes
                                  << " bytes, call " << seed << ", rank " << me;
  }

  void call_at_random(int calls, int largest_power, bool in_order_too) const {
    Random random{7};
    for (int call = 0; call < calls; ++call) {
      Problem problem{.collective = std::array{bcast, gather, reduce, allreduce}[random.below(4)],
                      .ranks = ranks.size(),
                      .root = random.below(ranks.size()),
                      .commutative = !in_order_too || random.below(3) > 0,
                      .in_place = random.below(2) == 0};
      const Bytes element = Bytes{sizeof(Word)} * (problem.commutative ? 1 : map_words);
      problem.bytes = random.below(Bytes{4} << random.below(largest_power - 1)) / element * element;
      problem.element_size = combines(problem.collective) ? element : 1;
      if (random.below(100 * ranks.size()) == me) {
        sleep_for(300us);
      }
      call_and_check(problem, call);
    }
  }

  static OwnedType make_map_type() {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    PMPI_Type_contiguous(map_words, MPI_UINT32_T, &type);
    return commit(type);
  }

  const Communicator ranks = Communicator::duplicate(MPI_COMM_WORLD);
  const Rank me = ranks.rank();
  const Platform platform = nominal_platform(ranks.size());
  const OwnedType map_type = make_map_type();
  const OwnedOp map_op = create_op(compose, false);
  std::string family = "shared";
};

TEST_F(Shared, MixedShortCallsNeedNoBarrier) {
  call_at_random(1500, 11, true);
}

TEST_F(Shared, MixedLongCallsNeedNoBarrier) {
  call_at_random(300, 21, true);
}

TEST_F(Shared, ARootThatRunsAheadWaitsForItsReaders) {
  for (const Collective collective : {bcast, gather, reduce}) {
    sleep_for(me == (collective == bcast ? ranks.size() - 1 : 0) ? 30ms : 0ms);
    for (int call = 0; call < 300; ++call) {
      call_and_check({collective, ranks.size(), 0, 8, 4}, call);
    }
  }
}

TEST_F(Shared, MessagesOfEverySizeSurviveSlotReuse) {
  // Either side of a tiny message, a short one, a slot and a chunk.
  const Bytes sizes[] = {56, 60, 1024, 1028, 4096, 4100, 8192, 8196};
  for (int call = 0; call < 200; ++call) {
    const Collective collective = std::array{bcast, gather, allreduce}[call % 3];
    call_and_check({collective, ranks.size(), call % ranks.size(), sizes[call % 8], 4}, call);
  }
}

TEST_F(Shared, AllRanksRefuseWhileOneHoldsTooManyWindows) {
  const Communicator alone = ranks.split(me);
  std::list<SharedWindow> held;
  while (me == ranks.size() - 1 && std::ssize(held) < SharedWindow::max_windows) {
    held.emplace_back(alone, Placement{{0}, {0}}, KiB);
  }
  EXPECT_THROW((SharedWindow{ranks, find_placement(ranks), KiB}), Unsupported);
  held.clear();
  EXPECT_NO_THROW((SharedWindow{ranks, find_placement(ranks), KiB}));
}

TEST_F(Shared, AllRanksGetTheSameBitsEveryTime) {
  const double operands[] = {1e16, 1, -1e16, 1};
  double wanted = 0;
  for (Rank rank = ranks.size() - 1; rank >= 0; --rank) {
    wanted = operands[rank % 4] + wanted;
  }
  Random delays{3, static_cast<std::uint64_t>(me)};
  for (const Bytes count : {1, 1, 1, 300, 20'000}) {
    const std::vector<double> input(count, operands[me % 4]);
    std::vector<double> sums(count);
    const Prepared prepared = prepare({allreduce, ranks.size(), 0, 8 * count, 8});
    sleep_for(1us * delays.below(500));
    prepared.runnable->run({input.data(), sums.data(), MPI_DOUBLE, MPI_SUM});
    EXPECT_EQ(std::ranges::count(sums, wanted), count);
  }
}

TEST_F(Shared, AWaitingRankKeepsMpiProgressing) {
  call_and_check({allreduce, ranks.size(), 0, 8, 4}, 1);
  // The sender cannot join the collective until rank 0, which is inside it, has taken its message.
  std::vector<char> message(MiB);
  MPI_Request request = MPI_REQUEST_NULL;
  if (ranks.size() > 1 && me == 0) {
    MPI_Irecv(message.data(), MiB, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  } else if (me == 1) {
    sleep_for(5ms);
    MPI_Ssend(message.data(), MiB, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  }
  call_and_check({allreduce, ranks.size(), 0, 8, 4}, 2);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST_F(Shared, TakesElementsAsLargeAsAMessageAndNoLarger) {
  EXPECT_NO_THROW(prepare({reduce, ranks.size(), 0, MiB, 64 * KiB}));
  EXPECT_THROW(prepare({reduce, ranks.size(), 0, MiB, 128 * KiB}), Unsupported);
}

TEST_F(Shared, TwoLevelsNeedSeveralNodes) {
  family = "two-level-shared";
  EXPECT_THROW(prepare({bcast, ranks.size(), 0, 8}), Unsupported);
}

class TwoLevels : public Shared {
 protected:
  void SetUp() override {
    family = "two-level-shared";
    if (ranks.size() < 3) {
      GTEST_SKIP() << "needs three ranks";
    }
  }
};

TEST_F(TwoLevels, WorkOnNodesOfConsecutiveRanks) {
  pretended_node = me / 2;
  call_at_random(150, 20, true);
  family = "shared";
  EXPECT_THROW(prepare({bcast, ranks.size(), 0, 8}), Unsupported);
}

TEST_F(TwoLevels, WorkOnRanksPlacedRoundRobin) {
  pretended_node = me % 2;
  call_at_random(150, 20, false);
  EXPECT_THROW(prepare({reduce, ranks.size(), 0, 8, 4, /*commutative=*/false}), Unsupported);
}

}  // namespace
}  // namespace collbench
