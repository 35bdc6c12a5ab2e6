#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/shm/node_group.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/runtime/shm/window.hpp"

namespace {

// Stands in for several nodes.
int pretended_node = 0;

// Stands in for the rules of ptrace, and for a process id that is another process's.
enum class KernelCopy { works, refuses, reads_zeros };
KernelCopy pretended_kernel = KernelCopy::works;
int kernel_writes = 0;

}  // namespace

ssize_t process_vm_readv(pid_t process, const iovec* local, unsigned long locals,
                         const iovec* remote, unsigned long remotes, unsigned long flags) noexcept {
  if (pretended_kernel == KernelCopy::reads_zeros) {
    std::memset(local->iov_base, 0, local->iov_len);
    return static_cast<ssize_t>(local->iov_len);
  }
  return pretended_kernel == KernelCopy::refuses
             ? -1
             : syscall(SYS_process_vm_readv, process, local, locals, remote, remotes, flags);
}

ssize_t process_vm_writev(pid_t process, const iovec* local, unsigned long locals,
                          const iovec* remote, unsigned long remotes,
                          unsigned long flags) noexcept {
  ++kernel_writes;
  return pretended_kernel == KernelCopy::refuses
             ? -1
             : syscall(SYS_process_vm_writev, process, local, locals, remote, remotes, flags);
}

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

void repeat(Words words, Bytes from, Word* target, Bytes size) {
  std::rotate(words.begin(), words.begin() + from / Bytes{sizeof(Word)} % Bytes{period},
              words.end());
  for (std::size_t at = 0, count = size / sizeof(Word); at < count; at += period) {
    std::copy_n(words.data(), std::min(period, count - at), target + at);
  }
}

Words combined_period(const Problem& problem, RankRange sources, std::uint64_t seed) {
  Words result = period_of(seed, sources.first);
  for (Rank rank = sources.first + 1; rank < sources.end; ++rank) {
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
  ~Shared() override {
    pretended_node = 0;
    pretended_kernel = KernelCopy::works;
  }

  // Probes without the trial of its speed, so that the path taken does not depend on timing.
  PeerMemory& probe_peers() const {
    NodeMemory& memory = NodeGroup::of(ranks).memory(ranks);
    return memory.peers.emplace(memory.ring);
  }

  Prepared prepare(const Problem& problem) const {
    const std::vector<Variant> variants = shared_variants(problem.collective);
    return std::ranges::find(variants, family, &Variant::family)
        ->prepare(problem, {ranks, platform});
  }

  // Sends no message of its own, so that ranks may run ahead of each other.
  void call_and_check(const Problem& problem, std::uint64_t seed) const {
    Words input(problem.input_size(me) / sizeof(Word));
    Words output(problem.output_capacity(me) / sizeof(Word) + 1);
    const Range initial = problem.initial_data(me);
    Words& holder = initial.buffer == Buffer::input ? input : output;
    repeat(period_of(seed, me), 0, holder.data() + initial.offset / sizeof(Word), initial.size);
    Words wanted = output;
    for (const auto& [place, sources, origin] : problem.expected_blocks(me)) {
      repeat(combined_period(problem, sources, seed), origin, &wanted[place.offset / sizeof(Word)],
             place.size);
    }
    prepare(problem).runnable->run({problem.is_in_place(me) ? nullptr : input.data(), output.data(),
                                    problem.commutative ? MPI_UINT32_T : map_type.get(),
                                    problem.commutative ? MPI_SUM : map_op.get()});
    EXPECT_TRUE(output == wanted) << name_of(problem.collective) << " of " << problem.bytes
                                  << " bytes, call " << seed << ", rank " << me;
  }

  void call_at_random(int calls, int largest_power, bool in_order_too) const {
    std::vector<Collective> served;
    std::ranges::copy_if(all_collectives(), std::back_inserter(served), [&](Collective collective) {
      return std::ranges::count(shared_variants(collective), family, &Variant::family) > 0;
    });
    Random random{7};
    for (int call = 0; call < calls; ++call) {
      Problem problem{.collective = served[random.below(served.size())],
                      .ranks = ranks.size(),
                      .root = random.below(ranks.size()),
                      .commutative = !in_order_too || random.below(3) > 0,
                      .in_place = random.below(2) == 0};
      const Bytes element = Bytes{sizeof(Word)} * (problem.commutative ? 1 : map_words);
      const Bytes limit = Bytes{4} << random.below(largest_power - 1);
      problem.bytes = random.below(limit) / element * element;
      if (has_shares(problem.collective)) {
        std::vector<Bytes> sizes(ranks.size());
        for (Bytes& size : sizes) {
          size = random.below(3) == 0 ? 0 : random.below(limit) / element * element;
        }
        problem.shares = std::make_shared<Shares>(sizes);
      }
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
  probe_peers();
  call_at_random(300, ranks.size() > 3 ? 19 : 22, true);
}

TEST_F(Shared, LongBlocksArriveFromEveryRoot) {
  probe_peers();
  for (int call = 0; call < 12; ++call) {
    const Collective collective = std::array{bcast, gather, scatter}[call % 3];
    call_and_check({collective, ranks.size(), call / 3 % ranks.size(), 600'004, 1,
                    /*commutative=*/true, /*in_place=*/call >= 6},
                   call);
  }
}

TEST_F(Shared, LongCallsWorkWhereOneRankMayNotReachTheOthers) {
  pretended_kernel = me == ranks.size() - 1 ? KernelCopy::refuses : KernelCopy::works;
  EXPECT_EQ(prepare({alltoall, ranks.size(), 0, MiB}).detail, "");
  call_at_random(80, 19, true);
}

TEST_F(Shared, NothingIsWrittenToAProcessThatLacksThePeersToken) {
  pretended_kernel = KernelCopy::reads_zeros;
  kernel_writes = 0;
  EXPECT_FALSE(probe_peers().is_usable());
  EXPECT_EQ(kernel_writes, 0);
}

TEST_F(Shared, OneRankSwitchesTheKernelsCopyOffForAll) {
  setenv("COLLBENCH_SINGLE_COPY", me == 0 ? "0" : "1", /*overwrite=*/1);
  kernel_writes = 0;
  EXPECT_FALSE(probe_peers().is_usable());
  EXPECT_EQ(kernel_writes, 0);
  unsetenv("COLLBENCH_SINGLE_COPY");
}

TEST_F(Shared, AllRanksReturnToTheRingWhenTheKernelRefusesOneCopy) {
  for (const Collective collective : {gather, scatter, alltoall}) {
    pretended_kernel = KernelCopy::works;
    const PeerMemory& peers = probe_peers();
    if (ranks.size() == 1 || !peers.is_usable()) {
      GTEST_SKIP() << "needs two ranks that may reach each other's memory";
    }
    const Problem problem{collective, ranks.size(), 0, 600'000};
    EXPECT_EQ(prepare(problem).detail, "single copy");
    call_and_check(problem, 1);
    EXPECT_TRUE(peers.is_usable());
    pretended_kernel = me == 1 ? KernelCopy::refuses : KernelCopy::works;
    call_and_check(problem, 2);
    EXPECT_FALSE(peers.is_usable());
  }
}

TEST_F(Shared, AllRanksTakeTheSamePathAfterTheTrialOfTheKernelsSpeed) {
  const Problem problem{alltoall, ranks.size(), 0, 100'000};
  const bool copies_once = !prepare(problem).detail.empty();
  EXPECT_EQ(ranks.any(copies_once), copies_once);
  call_and_check(problem, 1);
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
  if (ranks.size() > 2) {
    EXPECT_THROW(prepare({reduce_scatter_block, ranks.size(), 0, MiB, 64 * KiB}), Unsupported);
  }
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
