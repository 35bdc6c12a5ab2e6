#include "harness/testbed/cluster.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "collectives/base/errors.hpp"
#include "harness/testbed/cluster_file.hpp"
#include "harness/testbed/launch.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

const std::string header = R"("format": "collbench-cluster", "format_version": 1, )";

Cluster cluster_with(const std::string& fields) {
  return parse_cluster("{" + header + fields + "}", "folder/mine.json");
}

void expect_refusal(const std::function<void()>& action, const std::string& cause) {
  try {
    action();
    ADD_FAILURE() << "accepted, though " << cause;
  } catch (const InputError& error) {
    EXPECT_NE(std::string{error.what()}.find(cause), std::string::npos) << error.what();
  }
}

// What a rank of each launch would see.
std::vector<Testbed> testbeds_of(const TestbedOptions& options, const std::string& source) {
  std::vector<Testbed> seen;
  run_launches(plan_launches(options, source, load_cluster(options.cluster)), "run",
               [&](const TestbedLaunch&) {
                 seen.push_back(current_testbed().value());
                 return 0;
               });
  unsetenv("COLLBENCH_TESTBED");
  return seen;
}

TEST(ClusterFile, ReadsVersion1AndItsOwnOutput) {
  const Cluster cluster = load_cluster(TEST_FOLDER "/cluster_v1.json");
  EXPECT_EQ(cluster,
            (Cluster{"two generations", 6, 2, {400, 100}, {256 * KiB}, {20}, {1, 3}, {2}}));
  EXPECT_EQ(parse_cluster(format_cluster(cluster), ""), cluster);
}

TEST(ClusterFile, NeedsOnlyRatesAndTakesCommentsAndAByteOrderMark) {
  const Cluster cluster =
      parse_cluster("\xEF\xBB\xBF{" + header + "// old\r\n\"link_mbit\": [1, 2, 3]}", "a/b.json");
  EXPECT_EQ(cluster, (Cluster{.name = "b", .ranks = 3, .link_mbit = {1, 2, 3}}));
}

TEST(ClusterFile, NamesTheFieldThatIsWrong) {
  const std::pair<std::string, std::string> faults[] = {
      {R"("nodes": 4)", "mine.json: 'link_mbit' is missing"},
      {R"("link_mbit": [100, 0])", "'link_mbit[1]' must be a number from 0.1"},
      {R"("link_mbit": "fast")", "'link_mbit' must be a number"},
      {R"("link_mbit": [])", "'link_mbit' must list"},
      {R"("link_mbit": 1, "link_mbit": 2)", "'link_mbit' is given twice"},
      {R"("link_mbit": 1, "nodes": 2.5)", "'nodes' must be a whole number"},
      {R"("link_mbit": 1, "nodes": 1e12)", "'nodes' must be a number from 1 to"},
      {R"("link_mbit": 1, "port_queue": 100)", "'port_queue' must be a size"},
      {R"("link_mbit": 1, "latency_us": -1)", "'latency_us'"},
      {R"("link_mbit": 1, "rank_per_node": 2)", "did you mean 'ranks_per_node'"},
      {R"("link_mbit": 1, "rack": [3, 4])", "rack 3 has no uplink"},
      {R"("link_mbit": 1, "rack": [0, 1.5], "uplink_mbit": 1)", "'rack[1]' must be a whole number"},
      {R"("link_mbit": 1, "uplink_mbit": 5)", "'uplink_mbit[0]' is for an unknown rack"},
      {R"("link_mbit": 1,)", "line 1"}};
  for (const auto& fault : faults) {
    expect_refusal([&] { cluster_with(fault.first); }, fault.second);
  }
  expect_refusal([] { parse_cluster("[]", ""); }, "'format' is missing");
  expect_refusal([] { parse_cluster(R"({"format": "collbench-platform"})", ""); }, "'format' must");
  expect_refusal([] { load_cluster("mixd16"); }, "did you mean 'mixed16'");
}

TEST(ClusterFile, RepeatsRacksOverNodesAndUplinksOverRacks) {
  const Cluster cluster = cluster_with(
      R"("nodes": 5, "ranks_per_node": 2, "link_mbit": 100, "rack": [7, 1, 4], "uplink_mbit": [10, 20])");
  EXPECT_EQ(parse_cluster(format_cluster(cluster), ""), cluster);
  const Platform platform = simulated_platform(cluster);
  EXPECT_EQ(platform.racks,
            (std::vector<Rack>{
                {Rate::of_mbit(10), 5us}, {Rate::of_mbit(20), 5us}, {Rate::of_mbit(10), 5us}}));
  EXPECT_EQ(platform.path(0, 7), (Path{10us, Rate::of_mbit(100)}));
  EXPECT_EQ(platform.path(4, 9), (Path{20us, Rate::of_mbit(10)}));
  EXPECT_EQ(lab_platform(load_cluster("racks16")).path(0, 1).rate, Rate::of_mbit(47.8));
}

TEST(SlowFactor, SetsTheSlowestAgainstTheFastest) {
  const auto speeds = [](const std::string& name, double factor) {
    const Cluster cluster = with_slow_factor(load_cluster(name), factor);
    return format_speeds(relative_speeds(simulated_platform(cluster)));
  };
  EXPECT_EQ(speeds("mixed16", 1), "1");
  EXPECT_EQ(speeds("mixed16", 2), "1,0.5");
  EXPECT_EQ(speeds("tiers12", 8), "1,0.25,0.125");
  EXPECT_EQ(speeds("tiers12", 64), "1,0.0625,0.01562");
  EXPECT_EQ(speeds("uniform8", 4), "1,1,1,1,1,1,1,0.25");
  EXPECT_EQ(speeds("overhead64", 2), "1,1,0.5");
}

TEST(Launches, TellLabRanksThePayloadRates) {
  const std::vector<Testbed> seen = testbeds_of({"mixed16", {2, 8}, {}, {"run"}}, lab_source);
  ASSERT_EQ(seen.size(), 2);
  EXPECT_EQ(seen[0].series.part, 1);
  EXPECT_EQ(seen[1].series.part, 2);
  EXPECT_EQ(seen[1].cluster, "mixed16");
  EXPECT_EQ(seen[1].speeds, "1,0.125");
  EXPECT_EQ(seen[1].slow_factor, 8);
  EXPECT_EQ(seen[1].truth[0].link, Rate::of_mbit(382.4));
  EXPECT_EQ(seen[1].truth[15].link, Rate::of_mbit(47.8));
  EXPECT_EQ(seen[1].truth.burst, 16 * KiB);
  EXPECT_FALSE(current_testbed());
  EXPECT_FALSE(switch_drops());
}

TEST(Launches, RepeatTheMixAtAnyRankCount) {
  const Platform large =
      testbeds_of({"overhead64", {}, {1024}, {"run"}}, simulated_source)[0].truth;
  ASSERT_EQ(large.ranks(), 1024);
  EXPECT_EQ(large.message_time(1022, 1023, 1250), 8us + 2us + 1us + 1us);

  const Platform odd =
      testbeds_of({TEST_FOLDER "/cluster_v1.json", {}, {5}, {"run"}}, simulated_source)[0].truth;
  EXPECT_EQ(odd.ranks(), 5);
  EXPECT_EQ(odd.nodes(), 3);
  EXPECT_TRUE(odd.share_node(2, 3));
}

TEST(Launches, GoOnAfterAFailedCaseAndStopAtBadInput) {
  const auto launches =
      plan_launches({"", {1, 2, 3, 4}, {}, {"run"}}, lab_source, load_cluster("mixed16"));
  const auto run = [&](std::vector<int> statuses) {
    int started = 0;
    const int status =
        run_launches(launches, "run", [&](const TestbedLaunch&) { return statuses[started++]; });
    unsetenv("COLLBENCH_TESTBED");
    return std::pair{status, started};
  };
  EXPECT_EQ(run({0, 1, 0, 0}), std::pair(1, 4));
  EXPECT_EQ(run({1, 2, 0, 0}), std::pair(2, 2));
  EXPECT_EQ(run({0, stopped_early, 0, 0}), std::pair(0, 2));
  EXPECT_EQ(run({stopped_early + 1, 0, 0, 0}), std::pair(1, 1));
}

TEST(Launches, AreAllCheckedBeforeTheFirstStarts) {
  const std::pair<TestbedOptions, std::string> faults[] = {
      {{"", {1, 0.5}, {}, {"run"}}, "slow factor 0.5"},
      {{"", {2, 2}, {}, {"run"}}, "lists 2 twice"},
      {{"", {}, {4, 0}, {"run"}}, "not 0"},
      {{"", {}, {100'000}, {"run"}}, "not 100000"},
      {{"", {1, 2}, {}, {"calibrate"}}, "overwrite the output of calibrate"},
      {{"", {}, {2, 4}, {"run", "--benchmark_out=a.json"}}, "--benchmark_out"},
      {{"", {}, {}, {}}, "nothing to launch"}};
  for (const auto& fault : faults) {
    expect_refusal([&] { plan_launches(fault.first, lab_source, load_cluster("mixed16")); },
                   fault.second);
  }
}

TEST(ClusterFile, ANodeMayHaveItsOwnQueueLatencyAndReceivingRate) {
  const Cluster cluster = parse_cluster(
      R"({"format": "collbench-cluster", "format_version": 1, "nodes": 4, "link_mbit": 100,
          "receive_mbit": [100, 60], "port_queue": ["16K", "4M"], "latency_us": [10, 10, 50]})",
      "c.json");
  EXPECT_EQ(parse_cluster(format_cluster(cluster), "c.json"), cluster);
  EXPECT_EQ(cluster.receive_mbit_of(3), 60);
  EXPECT_EQ(cluster.port_queue_of(2), 16 * KiB);
  EXPECT_EQ(simulated_platform(cluster).path(1, 2).latency, from_us(30));
}

}  // namespace
}  // namespace collbench
