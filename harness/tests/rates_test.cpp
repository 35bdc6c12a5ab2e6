#include "harness/results/rates.hpp"

#include <gtest/gtest.h>

namespace collbench {
namespace {

using enum Collective;

std::pair<double, double> bytes_of(const Problem& problem) {
  const Volume volume = volume_of(problem);
  return {volume.whole_vector, volume.on_bus};
}

TEST(Rates, RegularCollectivesFollowTheFormulasOfNcclTests) {
  const auto expect = [](std::initializer_list<Collective> collectives, double whole, double bus) {
    for (const Collective collective : collectives) {
      EXPECT_EQ(bytes_of({collective, 4, 0, 100}), std::pair(whole, bus)) << name_of(collective);
    }
  };
  expect({bcast, reduce, scan, exscan, pingpong, bandwidth}, 100, 100);
  expect({allreduce}, 100, 150);
  expect({gather, scatter, allgather, alltoall, reduce_scatter_block}, 400, 300);
  expect({bibandwidth}, 200, 200);
}

TEST(Rates, IrregularOnesTakeTheLargestBufferAndTheBusiestLink) {
  Problem exchange{alltoallv, 3};
  exchange.traffic =
      std::make_shared<Traffic>(3, std::vector<Transfer>{{0, 0, 50}, {0, 1, 7}, {2, 1, 4}});
  EXPECT_EQ(bytes_of(exchange), std::pair(57., 11.));
  Problem gathering{allgatherv, 3};
  gathering.shares = std::make_shared<Shares>(std::vector<Bytes>{10, 20, 70});
  EXPECT_EQ(bytes_of(gathering), std::pair(100., 90.));
}

TEST(Rates, OnlyRowsWithATimeGetThem) {
  std::vector<Row> rows{{.median_us = 50, .bound_us = 40}, {.bound_us = 40}, {.median_us = 0}};
  add_rates(rows, {allreduce, 4, 0, 1000}, 1);
  EXPECT_EQ(rows[0].algbw_mb_s, 20);
  EXPECT_EQ(rows[0].busbw_mb_s, 30);
  EXPECT_EQ(rows[0].bound_share_pct, 80);
  EXPECT_EQ(format_bound_share(rows[0]), "1.25x (80%)");
  EXPECT_FALSE(rows[1].algbw_mb_s || rows[1].bound_share_pct || rows[2].algbw_mb_s);
}

}  // namespace
}  // namespace collbench
