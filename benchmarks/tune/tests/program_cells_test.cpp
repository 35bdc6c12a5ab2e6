#include "benchmarks/tune_program/program_cells.hpp"

#include <gtest/gtest.h>

namespace collbench {
namespace {

using namespace std::chrono_literals;

ProfileCell profiled(Collective collective, int communicator, Bytes size, Time time, int set) {
  const int ranks = communicator == 0 ? 4 : 2;
  ProfiledCall sample{.size = size, .arrivals = std::vector<Time>(ranks)};
  sample.arrivals[0] = 10s;
  sample.transfers = {{0, 1, size}};
  return {.collective = collective,
          .communicator = communicator,
          .from = size_class_of(size),
          .concurrent_set = set,
          .calls = 100,
          .time = time,
          .sizes = {{size, 100}},
          .samples = {sample}};
}

Profile profile_with(std::vector<ProfileCell> cells) {
  return {.ranks = 4,
          .wall = 10s,
          .communicators = {{0, 1, 2, 3}, {2, 0}, {3, 1}},
          .cells = std::move(cells)};
}

TEST(ProgramCells, OnlyTheTimeThatCouldBeShortenedCounts) {
  ProfileCell late = profiled(Collective::allreduce, 0, 8, 5s, 0);
  late.waiting = late.time - 1ms;
  const auto [sets, cells] = cells_that_matter(profile_with(
      {late, profiled(Collective::scan, 0, 8, 2s, 1), profiled(Collective::bcast, 0, 5000, 1s, 2),
       profiled(Collective::bcast, 0, 3000, 10ms, 3)}));
  ASSERT_EQ(cells.size(), 1);
  EXPECT_EQ(cells[0].scope, (Rule{.from = 4 * KiB, .below = 16 * KiB, .communicators = 1}));
}

TEST(ProgramCells, CommunicatorsThatRunAtOnceShareOneRuleForAnyCounts) {
  const auto [sets, cells] =
      cells_that_matter(profile_with({profiled(Collective::alltoallv, 1, KiB, 1s, 0),
                                      profiled(Collective::alltoallv, 2, KiB, 1s, 0),
                                      profiled(Collective::alltoallv, 1, 64, 200ms, 1)}));
  EXPECT_EQ(sets, (std::vector<CommunicatorSet>{{{2, 0}, {3, 1}}}));
  ASSERT_EQ(cells.size(), 1);
  EXPECT_EQ(cells[0].scope, (Rule{.collective = Collective::alltoallv, .communicators = 1}));
  ASSERT_EQ(cells[0].sequences.size(), 2);
  EXPECT_TRUE(cells[0].sequences[0].calls[1].empty());
  EXPECT_EQ(cells[0].sequences[1].arrivals.at(0), (std::vector<Time>{0ms, 0ms, 20ms, 20ms}));
}

TEST(ProgramCells, ALongCallHasTheArrivalsOfEverySampleAndTheProgramsGap) {
  ProfileCell cell = profiled(Collective::alltoall, 0, MiB, 8s, 0);
  cell.gap = 20us;
  cell.samples = {{.size = MiB, .arrivals = {0ms, 1ms, 0ms, 0ms}},
                  {.size = MiB, .arrivals = {0ms, 0ms, 2ms, 0ms}}};
  const ProgramCell tuned = cells_that_matter(profile_with({cell})).cells.at(0);
  ASSERT_EQ(tuned.sequences.size(), 1);
  EXPECT_EQ(tuned.sequences[0].gap, 20us);
  EXPECT_EQ(tuned.sequences[0].arrivals,
            (std::vector{cell.samples[1].arrivals, cell.samples[0].arrivals}));
}

TEST(ProgramCells, CallsThatComeBackToBackAreTimedSo) {
  ProfileCell cell = profiled(Collective::bcast, 0, KiB, 400ms, 0);
  cell.back_to_back = true;
  const ProgramCell alone = cells_that_matter(profile_with({cell})).cells.at(0);
  EXPECT_EQ(alone.sequences.at(0).calls[0].size(), 10);
  EXPECT_EQ(alone.sequences[0].weight, 10);
  EXPECT_FALSE(alone.is_separated);
  const ProfileCell barriers = profiled(Collective::barrier, 0, 0, 1ms, 1);
  EXPECT_TRUE(cells_that_matter(profile_with({cell, barriers})).cells.at(0).is_separated);
}

}  // namespace
}  // namespace collbench
