#include "collectives/schedule/checker/checker.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "collectives/schedule/builder.hpp"

namespace collbench {
namespace {

using enum Collective;

// Sound schedules, into which each test plants one fault.
struct Case {
  Problem problem;
  std::vector<Schedule> schedules;

  Case(Problem solved, const std::function<void(Builder&)>& build) : problem{std::move(solved)} {
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      Builder builder{problem, rank};
      build(builder);
      schedules.push_back(std::move(builder).finish());
    }
  }

  Step& step(Rank rank, StepId id) { return schedules[rank].steps[id]; }
  std::string fault() const { return find_fault(problem, schedules).value_or("sound"); }
};

// 0 -> 1 -> 2
Case relay(Bytes bytes = 16) {
  return {{.collective = bcast, .ranks = 3, .bytes = bytes}, [](Builder& builder) {
            if (builder.rank() > 0) {
              builder.receive(builder.rank() - 1, builder.output());
            }
            if (builder.rank() < 2) {
              builder.send(builder.rank() + 1, builder.output());
            }
          }};
}

Problem sum(Collective collective) {
  return {.collective = collective, .ranks = 2, .bytes = 16, .element_size = 8};
}

// Rank 1 sends its vector to rank 0's output, and `finish` goes on from there.
Case reduction(Problem problem, const std::function<void(Builder&)>& finish) {
  return {std::move(problem), [&](Builder& builder) {
            if (builder.rank() == 1) {
              builder.send(0, builder.input());
            } else {
              builder.receive(1, builder.output());
              finish(builder);
            }
          }};
}

void add_own(Builder& builder) {
  builder.combine(builder.input(), builder.output());
}

// Ranks 0 and 1 swap 8 bytes, and rank 0 keeps 4.
Case exchange(bool in_place = false) {
  const std::vector<Transfer> cells{{0, 0, 4}, {0, 1, 8}, {1, 0, 8}};
  return {{.collective = alltoallv,
           .ranks = 2,
           .in_place = in_place,
           .traffic = std::make_shared<Traffic>(2, cells)},
          [](Builder& builder) {
            const Problem& problem = builder.problem();
            const Rank rank = builder.rank();
            builder.send(1 - rank, problem.sent_block(rank, 1 - rank));
            builder.receive(1 - rank, problem.received_block(1 - rank, rank));
            builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
          }};
}

TEST(Checker, AcceptsSoundSchedules) {
  EXPECT_EQ(relay().fault(), "sound");
  EXPECT_EQ(relay(0).fault(), "sound");
  EXPECT_EQ(relay(1000 * GiB).fault(), "sound");
  EXPECT_EQ(reduction(sum(reduce), add_own).fault(), "sound");
  EXPECT_EQ(exchange().fault(), "sound");
  EXPECT_EQ(exchange(/*in_place=*/true).fault(), "sound");
}

TEST(Checker, RejectsMalformedSteps) {
  const auto fault_of = [](void (*plant)(Step&)) {
    Case planted = relay();
    plant(planted.step(1, 1));
    return planted.fault();
  };
  EXPECT_EQ(
      fault_of([](Step& send) { send.source.offset = 1; }),
      "rank 1 step 1 (send output[1, 17) to rank 2) is out of range: the buffer has 16 bytes");
  EXPECT_EQ(
      fault_of([](Step& send) { send.source.buffer = Buffer::scratch; }),
      "rank 1 step 1 (send scratch[0, 16) to rank 2) is out of range: the buffer has 0 bytes");
  EXPECT_EQ(fault_of([](Step& send) { send.peer = 3; }),
            "rank 1 step 1 (send output[0, 16) to rank 3) names a rank that does not exist");
  EXPECT_EQ(fault_of([](Step& send) { send.after = {1}; }),
            "rank 1 step 1 (send output[0, 16) to rank 2) waits for step 1, which is not an "
            "earlier one");
  EXPECT_EQ(fault_of([](Step& send) { send.tag = 32'768; }),
            "rank 1 step 1 (send output[0, 16) to rank 2) has tag 32768, but MPI promises only 0 "
            "to 32767");
  EXPECT_EQ(find_fault(relay().problem, {}), "there are 0 schedules for 3 ranks");
}

TEST(Checker, RejectsMalformedCombines) {
  const auto fault_of = [](Range left, Range right) {
    return reduction(sum(reduce), [&](Builder& builder) { builder.combine(left, right); }).fault();
  };
  using enum Buffer;
  EXPECT_EQ(
      fault_of({input, 0, 8}, {output, 0, 16}),
      "rank 0 step 1 (combine input[0, 8) into output[0, 16)) has operands of different sizes");
  EXPECT_EQ(fault_of({output, 0, 16}, {output, 0, 16}),
            "rank 0 step 1 (combine output[0, 16) into output[0, 16)) has operands that overlap");
  EXPECT_EQ(fault_of({input, 4, 8}, {output, 4, 8}),
            "rank 0 step 1 (combine input[4, 12) into output[4, 12)) has an operand that is not "
            "aligned to 8 bytes");
  EXPECT_EQ(fault_of({input, 0, 12}, {output, 0, 12}),
            "rank 0 step 1 (combine input[0, 12) into output[0, 12)) cuts an element of 8 bytes in "
            "output[0, 12)");
  EXPECT_EQ(fault_of({input, 8, 8}, {output, 0, 8}),
            "rank 0 step 1 (combine input[8, 16) into output[0, 8)) combines input offset 8 with "
            "input offset 0 in output[0, 8)");
  EXPECT_EQ(fault_of({output, 0, 16}, {input, 0, 16}),
            "rank 0 step 1 (combine output[0, 16) into input[0, 16)) writes the caller's input");
}

TEST(Checker, TreatsTheBroadcastRootsBufferAsInput) {
  Case planted = relay();
  planted.problem.root = 1;
  EXPECT_EQ(planted.fault(),
            "rank 1 step 0 (receive output[0, 16) from rank 0) writes the caller's input");
}

TEST(Checker, KnowsThatAnInPlaceCallHasNoInputBuffer) {
  Case planted = exchange();
  planted.problem.in_place = true;
  EXPECT_EQ(planted.fault(),
            "rank 0 step 0 (send input[4, 12) to rank 1) uses the input buffer, which an in-place "
            "call does not have");
}

TEST(Checker, RejectsEachKindOfRace) {
  Case read_too_early = relay();
  read_too_early.step(1, 1).after = {};
  EXPECT_EQ(read_too_early.fault(),
            "rank 1 step 1 (send output[0, 16) to rank 2) races with step 0 (receive output[0, 16) "
            "from rank 0) on output[0, 16)");

  Case overwritten_too_early = exchange(/*in_place=*/true);
  overwritten_too_early.step(0, 2).after = {};
  EXPECT_EQ(overwritten_too_early.fault(),
            "rank 0 step 2 (receive output[4, 12) from rank 1) races with step 0 (copy output[0, "
            "12) to scratch[0, 12)) on output[4, 12)");

  Case two_writers = exchange();
  two_writers.step(0, 2).target.offset = 1;
  EXPECT_EQ(two_writers.fault(),
            "rank 0 step 2 (copy input[0, 4) to output[1, 5)) races with step 1 (receive output[4, "
            "12) from rank 1) on output[4, 5)");
}

TEST(Checker, FollowsIndirectDependencies) {
  Case indirect = reduction(sum(reduce), [](Builder& builder) {
    builder.hold_for(Time{1}, {builder.hold_for(Time{1}, {0})});
    add_own(builder);
  });
  indirect.step(0, 3).after = {2};
  EXPECT_EQ(indirect.fault(), "sound");
  indirect.step(0, 1).after = {};
  EXPECT_NE(indirect.fault().find("races with step 0"), std::string::npos);
}

TEST(Checker, RejectsMessagesThatDoNotPairUp) {
  Case other_tag = relay();
  other_tag.step(2, 0).tag = 1;
  EXPECT_EQ(other_tag.fault(),
            "rank 1 step 1 (send output[0, 16) to rank 2) meets no receive with tag 0");

  Case unsent = relay();
  unsent.schedules[0].steps.clear();
  EXPECT_EQ(unsent.fault(),
            "rank 1 step 0 (receive output[0, 16) from rank 0) meets no send with tag 0");

  Case repeated = relay();
  repeated.schedules[0].steps.push_back(repeated.step(0, 0));
  EXPECT_EQ(repeated.fault(),
            "rank 0 step 1 (send output[0, 16) to rank 1) shares tag 0 with step 0");

  Case shorter = relay();
  shorter.step(0, 0).source.size = 8;
  EXPECT_EQ(shorter.fault(),
            "rank 0 step 0 (send output[0, 8) to rank 1) differs in size from that rank's step 0 "
            "(receive output[0, 16) from rank 0)");
}

TEST(Checker, RejectsSchedulesThatRelyOnBuffering) {
  Case planted = exchange();
  planted.step(0, 1).after = {0};
  EXPECT_EQ(planted.fault(), "sound");
  planted.step(1, 1).after = {0};
  EXPECT_EQ(planted.fault(),
            "rank 0 step 0 (send input[4, 12) to rank 1) deadlocks if sends are synchronous: rank "
            "1 starts step 1 only after step 0 (send input[0, 8) to rank 0)");
}

TEST(Checker, RejectsUninitialisedReads) {
  const Case planted = reduction(sum(reduce), [](Builder& builder) {
    builder.combine(builder.scratch(16), builder.output());
  });
  EXPECT_EQ(planted.fault(),
            "rank 0 step 1 (combine scratch[0, 16) into output[0, 16)) reads uninitialised "
            "scratch[0, 16)");
}

TEST(Checker, RejectsMissingAndMisplacedData) {
  Case last_byte = relay(3 * GiB);
  --last_byte.step(1, 1).source.size;
  --last_byte.step(2, 0).target.size;
  EXPECT_EQ(last_byte.fault(), "rank 2 leaves output[3221225471, 3221225472) unwritten");

  Case shifted = exchange();
  shifted.step(0, 0).source.offset = 3;
  EXPECT_EQ(shifted.fault(),
            "rank 1 step 1 (receive output[0, 8) from rank 0) leaves output[0, 8) with rank 0's "
            "data from offset 3, not rank 0's from offset 4");

  const Case swapped{{.collective = gather, .ranks = 2, .bytes = 4}, [](Builder& builder) {
                       if (builder.rank() == 1) {
                         builder.send(0, builder.input());
                       } else {
                         builder.receive(1, builder.problem().gathered_block(0));
                         builder.copy(builder.input(), builder.problem().gathered_block(1));
                       }
                     }};
  EXPECT_EQ(swapped.fault(),
            "rank 0 step 0 (receive output[0, 4) from rank 1) leaves output[0, 4) with rank 1's "
            "data from offset 0, not rank 0's from offset 0");
}

TEST(Checker, CountsEachContributionOnce) {
  EXPECT_EQ(reduction(sum(reduce), [](Builder&) {}).fault(),
            "rank 0 step 0 (receive output[0, 16) from rank 1) leaves output[0, 16) without rank "
            "0's contribution");
  const Case twice = reduction(sum(reduce), [](Builder& builder) {
    add_own(builder);
    builder.combine(builder.input().slice(8, 8), builder.output().slice(8, 8));
  });
  EXPECT_EQ(twice.fault(),
            "rank 0 step 2 (combine input[8, 16) into output[8, 16)) leaves output[8, 16) with "
            "rank 0's contribution twice");
}

TEST(Checker, RejectsResultsInTheWrongPlace) {
  const Case planted = reduction(sum(reduce), [](Builder& builder) {
    add_own(builder);
    builder.copy(builder.output().slice(0, 8), builder.output().slice(8, 8));
  });
  EXPECT_EQ(planted.fault(),
            "rank 0 step 2 (copy output[0, 8) to output[8, 16)) leaves output[8, 16) with data "
            "from offset 0");
}

TEST(Checker, NeedsRankOrderOnlyIfTheOperationDoes) {
  Case reversed = reduction(sum(reduce), [](Builder& builder) {
    const Range theirs = builder.scratch(16);
    builder.copy(builder.output(), theirs);
    builder.copy(builder.input(), builder.output());
    builder.combine(theirs, builder.output());
  });
  EXPECT_EQ(reversed.fault(), "sound");
  reversed.problem.commutative = false;
  EXPECT_EQ(reversed.fault(),
            "rank 0 step 3 (combine scratch[0, 16) into output[0, 16)) leaves output[0, 16) with "
            "rank 1 before rank 0, but the operation is not commutative");
}

TEST(Checker, NeedsTheSameBitsOnAllRanks) {
  const Case planted{sum(allreduce), [](Builder& builder) {
                       builder.send(1 - builder.rank(), builder.input());
                       builder.receive(1 - builder.rank(), builder.output());
                       add_own(builder);
                     }};
  EXPECT_EQ(planted.fault(),
            "rank 1 step 2 (combine input[0, 16) into output[0, 16)) leaves output[0, 16) combined "
            "in another order than on rank 0, so the bits may differ");
}

// Every rank reports to rank 0, which then releases it.
Case central_barrier(int ranks) {
  return {{.collective = barrier, .ranks = ranks}, [ranks](Builder& builder) {
            if (builder.rank() > 0) {
              builder.send_token(0);
              builder.receive_token(0);
              return;
            }
            Builder::After reports;
            for (Rank rank = 1; rank < ranks; ++rank) {
              reports.push_back(builder.receive_token(rank));
            }
            const StepId all_here = builder.hold_for({}, reports);
            for (Rank rank = 1; rank < ranks; ++rank) {
              builder.send_token(rank, {all_here});
            }
          }};
}

TEST(Checker, LetsNobodyLeaveABarrierBeforeAllHaveEntered) {
  for (const int ranks : {3, 600}) {
    Case planted = central_barrier(ranks);
    EXPECT_EQ(planted.fault(), "sound");
    planted.step(0, ranks - 1).after.pop_back();
    EXPECT_EQ(planted.fault(),
              "rank 1 can leave before rank " + std::to_string(ranks - 1) + " has entered");
  }
}

TEST(Checker, OnlyASynchronousSendShowsThatItsReceiverHasEntered) {
  Case planted{{.collective = barrier, .ranks = 2}, [](Builder& builder) {
                 builder.rank() == 0 ? builder.send_token(1) : builder.receive_token(0);
               }};
  EXPECT_EQ(planted.fault(), "rank 0 can leave before rank 1 has entered");
  planted.step(0, 0).synchronous = true;
  EXPECT_EQ(planted.fault(), "sound");
}

TEST(Checker, WantsEachRanksOwnBlock) {
  const auto first_block_for_all = [](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    if (builder.input().size > 0) {
      builder.copy(builder.input().slice(0, 8), problem.received_block(rank, rank));
      builder.send(1 - rank, builder.input().slice(0, 8));
    }
    if (problem.input_size(1 - rank) > 0) {
      builder.receive(1 - rank, problem.received_block(1 - rank, rank));
    }
  };
  EXPECT_EQ(Case({allgather, 2, 0, 8}, first_block_for_all).fault(), "sound");
  for (const Collective collective : {scatter, alltoall}) {
    const std::string fault = Case({collective, 2, 0, 8}, first_block_for_all).fault();
    EXPECT_TRUE(fault.ends_with("rank 0's data from offset 0, not rank 0's from offset 8"))
        << fault;
  }
}

TEST(Checker, WantsTheMessageOfAPingpongBack) {
  const auto one_way = [](Builder& builder) {
    builder.rank() == 0 ? builder.send(1, builder.input()) : builder.receive(0, builder.output());
  };
  EXPECT_EQ(Case({overlap, 2, 0, 8}, one_way).fault(), "sound");
  EXPECT_EQ(Case({pingpong, 2, 0, 8}, one_way).fault(), "rank 0 leaves output[0, 8) unwritten");
}

}  // namespace
}  // namespace collbench
