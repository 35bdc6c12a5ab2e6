#include "collectives/schedule/builder.hpp"

#include <gtest/gtest.h>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

using Ids = std::vector<StepId>;

const Problem allreduce{.collective = Collective::allreduce, .ranks = 3, .bytes = 100};

TEST(Builder, StepsWaitOnlyForTheDataTheyTouch) {
  Builder builder{allreduce, 0};
  const Range output = builder.output();
  const StepId front = builder.receive(1, output.slice(0, 50));
  const StepId back = builder.receive(1, output.slice(50, 50));
  const StepId reads_both = builder.send(2, output.slice(49, 2));
  const StepId reads_back = builder.send(2, output.slice(50, 50));
  const StepId overwrites = builder.copy(builder.input(), output);
  const std::vector<Step> steps = std::move(builder).finish().steps;
  EXPECT_EQ(steps[back].after, Ids{});
  EXPECT_EQ(steps[reads_both].after, (Ids{front, back}));
  EXPECT_EQ(steps[reads_back].after, Ids{back});
  EXPECT_EQ(steps[overwrites].after, (Ids{front, reads_both, reads_back}));
}

TEST(Builder, CountsTagsByPeerAndDirection) {
  Builder builder{allreduce, 0};
  builder.send_token(1);
  builder.send_token(2);
  builder.receive_token(1);
  builder.send_synchronously(1, builder.input());
  const std::vector<Step> steps = std::move(builder).finish().steps;
  EXPECT_EQ((Ids{steps[0].tag, steps[1].tag, steps[2].tag, steps[3].tag}), (Ids{0, 0, 0, 1}));
  EXPECT_TRUE(steps[3].synchronous);
}

TEST(Builder, DropsEmptyWorkAndRepeatedDependencies) {
  Builder builder{allreduce, 0};
  EXPECT_EQ(builder.copy({}, {}), no_step);
  EXPECT_EQ(builder.combine({}, {}), no_step);
  const StepId hold = builder.hold_until(Time{5});
  builder.send_token(1, {no_step, hold, hold});
  EXPECT_EQ(std::move(builder).finish().steps.at(1).after, Ids{hold});
}

TEST(Builder, AlignsScratch) {
  Builder builder{allreduce, 0};
  builder.scratch(1);
  EXPECT_EQ(builder.scratch(3 * GiB), (Range{Buffer::scratch, 64, 3 * GiB}));
  EXPECT_EQ(std::move(builder).finish().scratch_size, 64 + 3 * GiB);
}

TEST(Builder, WindowNamesTheStepThatMustFinishFirst) {
  Window window{2};
  window.add(7);
  EXPECT_EQ(window.oldest(), no_step);
  window.add(8);
  window.add(9);
  EXPECT_EQ(window.oldest(), 8);
}

TEST(Dependents, ListsDependantsInOrder) {
  const Schedule schedule{{{}, {.after = {0}}, {}, {.after = {0, 1}}}};
  Ids found;
  Dependents{schedule}.each_of(0, [&](StepId follower) { found.push_back(follower); });
  EXPECT_EQ(found, (Ids{1, 3}));
}

TEST(Traffic, AddsRepeatedCellsAndDropsEmptyOnes) {
  const Traffic traffic{3, {{2, 0, 5}, {0, 1, 0}, {0, 2, 1}, {2, 0, 2}}};
  EXPECT_EQ(traffic.transfers(), (std::vector<Transfer>{{0, 2, 1}, {2, 0, 7}}));
  EXPECT_TRUE(traffic.sent_by(1).empty());
  EXPECT_EQ(traffic.total_received(1), 0);
}

TEST(Traffic, PacksBlocksInPeerOrder) {
  const Traffic traffic{3, {{0, 0, 3 * GiB}, {0, 2, 5}, {1, 2, 7}}};
  EXPECT_EQ(traffic.at_sender(0, 2).offset, 3 * GiB);
  EXPECT_EQ(traffic.at_sender(0, 1).offset, 3 * GiB);
  EXPECT_EQ(traffic.at_sender(0, 1).size, 0);
  EXPECT_EQ(traffic.at_receiver(1, 2).offset, 5);
  EXPECT_EQ(traffic.at_receiver(2, 2).offset, 12);
  EXPECT_EQ(traffic.total_sent(0), 3 * GiB + 5);
}

TEST(Problem, OnlyTheRootGathersInPlace) {
  const Problem gather{
      .collective = Collective::gather, .ranks = 4, .root = 2, .bytes = GiB, .in_place = true};
  EXPECT_FALSE(gather.is_in_place(0));
  EXPECT_EQ(gather.output_size(0), 0);
  EXPECT_TRUE(gather.is_in_place(2));
  EXPECT_EQ(gather.input_in_output(2), (Range{Buffer::output, 2 * GiB, GiB}));
}

TEST(Problem, CollectivesAreFoundByName) {
  for (const Collective collective : all_collectives()) {
    EXPECT_EQ(parse_collective(name_of(collective)), collective);
  }
  EXPECT_THROW(parse_collective("broadcast"), InputError);
}

}  // namespace
}  // namespace collbench
