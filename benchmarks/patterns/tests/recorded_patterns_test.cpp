// From a trace to --pattern and --arrival.
#include "benchmarks/patterns/arrival.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/trace/tests/expected_calls.hpp"

namespace collbench::trace {
namespace {

class RecordedPatterns : public testing::Test {
 protected:
  const Trace trace_ = read_trace(TEST_FOLDER "/../../../collectives/trace/tests/sample_v1");
  ScratchFolder folder_;
  const std::vector<std::string> paths_ = write_patterns(trace_, folder_.path);
};

TEST_F(RecordedPatterns, GiveTheMatricesBackWithTheHeaviestFirst) {
  const Pattern first{folder_.path + "/alltoallv-1.csv", 4, 0};
  EXPECT_EQ(format_matrix(first.alltoallv(*first.own_size())),
            "0,8,16,24\n4,12,20,28\n8,16,24,32\n12,20,28,36\n");
  EXPECT_EQ(Pattern(folder_.path + "/alltoallv-2.csv", 4, 0).own_size(), 2);
  EXPECT_FALSE(std::filesystem::exists(folder_.path + "/alltoallv-3.csv"));
}

TEST_F(RecordedPatterns, GiveTheArrivalsBack) {
  const Arrival arrival = make_arrival(folder_.path + "/arrival-alltoallv.csv", 4, 0);
  std::vector<std::vector<Time>> entered(3);
  for (const std::vector<Event>& events : trace_.events) {
    std::size_t call = 0;
    for (const Event& event : events) {
      if (event.kind == Kind::collective && trace_.collectives[event.link].traffic) {
        entered.at(call++).push_back(event.entered);
      }
    }
  }
  ASSERT_EQ(arrival.rows.size(), 3);
  for (int call = 0; call < 3; ++call) {
    for (Rank rank = 0; rank < 4; ++rank) {
      EXPECT_NEAR(to_us(arrival.rows[call][rank]),
                  to_us(entered[call][rank] - std::ranges::min(entered[call])), 0.01);
    }
  }
  // The program held rank 3 back.
  EXPECT_GT(arrival.rows[0][3], std::chrono::milliseconds{25});
}

TEST_F(RecordedPatterns, AllOpenAndAreNeverReplaced) {
  // Two matrices, 14 collectives on all ranks, and a broadcast on each half.
  EXPECT_EQ(paths_.size(), 18);
  for (const std::string& path : std::span{paths_}.subspan(2)) {
    EXPECT_FALSE(make_arrival(path, 2, 0).rows.empty()) << path;
  }
  EXPECT_THROW(write_patterns(trace_, folder_.path), InputError);
}

}  // namespace
}  // namespace collbench::trace
