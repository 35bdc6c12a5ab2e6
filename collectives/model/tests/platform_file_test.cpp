#include "collectives/model/platform/platform_file.hpp"

#include <gtest/gtest.h>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

const std::string sample_path = TEST_FOLDER "/platform_v1.json";

std::string sample_with(const std::string& old_text, const std::string& new_text) {
  std::string text = read_file(sample_path, "sample", MiB);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

void expect_refusal(const std::string& text, const std::string& cause, int ranks = 3) {
  try {
    parse_platform(text, "my.json", ranks);
    ADD_FAILURE() << "accepted, though " << cause;
  } catch (const InputError& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with("my.json: ")) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

TEST(PlatformFile, ReadsVersion1) {
  const Platform platform = read_platform(sample_path, 3);
  EXPECT_EQ(platform[1], (RankSpeed{Time{5001}, Time{3000}, Time{14'000}, Rate{5'975'000},
                                    Rate{2'000'000'000}, 1}));
  EXPECT_TRUE(platform.share_node(0, 2));
  EXPECT_EQ(platform.burst, 16 * KiB);
  EXPECT_EQ(platform.within_node, (Path{Time{300}, Rate{8'000'000'000}}));
  EXPECT_EQ(platform.node_kind, "Example CPU, tcp, 2 ranks a node");
}

TEST(PlatformFile, ReadsProtocolsAndSizeDependentOverheads) {
  const Platform platform = read_platform(TEST_FOLDER "/platform_v1_protocols.json");
  EXPECT_EQ(platform.network_protocol, (Protocol{65408, 0, 956'000, true, true}));
  EXPECT_EQ(platform.node_protocol, (Protocol{4032, 0, 0, false, true}));
  EXPECT_EQ(platform.overheads(0, 2),
            (Overheads{Time{9000}, Time{6000}, Time{9500}, {450}, {120}}));
  EXPECT_EQ(platform.overheads(0, 1), (Overheads{Time{60}, Time{80}, Time{70}, {40}, {55}}));
  EXPECT_EQ(platform.port_queue, 64 * KiB);
  EXPECT_EQ(parse_platform(format_platform(platform), "text"), platform);
}

TEST(PlatformFile, RoundTripIsExact) {
  Random random{1};
  const auto time = [&] { return Time{random.below(10'000'000)}; };
  const auto rate = [&] { return Rate{1000 + random.below(100'000'000'000)}; };
  Platform platform{.burst = 1234, .within_node = {time(), rate()}, .node_kind = "a \"b\"\\\n"};
  for (Rank rank = 0; rank < 20; ++rank) {
    platform.speeds.push_back({time(), time(), time(), rate(), rate(), rank % 7});
  }
  EXPECT_EQ(parse_platform(format_platform(platform), "text"), platform);
  for (int pair = 0; pair < 20 * 20; ++pair) {
    platform.pairs.push_back({time(), rate()});
  }
  EXPECT_EQ(parse_platform(format_platform(platform), "text"), platform);
}

TEST(PlatformFile, TakesAByteOrderMarkCommentsAndAnyNodeNumbers) {
  EXPECT_EQ(parse_platform("\xEF\xBB\xBF// edited\n" + sample_with("\"node\": 1", "\"node\": 70"),
                           "text"),
            read_platform(sample_path));
}

// Ranks 0 and 2 share a node.
std::string racked_sample(const std::string& racks, const std::vector<int>& rack_of_rank) {
  std::string text = sample_with("{", "{\"racks\": [" + racks + "],");
  std::size_t place = 0;
  for (const int rack : rack_of_rank) {
    place = text.find("\"rank\":", place);
    text.insert(place, "\"rack\": " + std::to_string(rack) + ", ");
    place = text.find('}', place);
  }
  return text;
}

TEST(PlatformFile, ReadsRacksUnderAnyNumbers) {
  Platform platform =
      parse_platform(racked_sample(R"({"rack": 70, "uplink_mbit_s": 47.8, "parent": 5},
                       {"rack": 5, "uplink_mbit_s": 100, "latency_us": 2})",
                                   {70, 5, 70}),
                     "text");
  EXPECT_EQ(platform.racks,
            (std::vector<Rack>{{Rate::of_mbit(47.8), {}, 1}, {Rate::of_mbit(100), Time{2000}}}));
  EXPECT_EQ(platform[1].rack, 1);
  EXPECT_EQ(platform[2].rack, 0);
  EXPECT_TRUE(platform.fits_a_tree);
  platform.fits_a_tree = false;
  EXPECT_EQ(parse_platform(format_platform(platform), "text"), platform);
  EXPECT_EQ(parse_platform(racked_sample("", {}), "text"), read_platform(sample_path));
  EXPECT_TRUE(read_platform(sample_path).racks.empty());
}

TEST(PlatformFile, RefusesRacksThatFormNoTree) {
  const std::string four = R"({"rack": 4, "uplink_mbit_s": 1)";
  const std::string nine = R"(}, {"rack": 9, "uplink_mbit_s": 1)";
  expect_refusal(racked_sample(R"({"rack": 4})", {4, 4, 4}), "rack 4 has no uplink");
  expect_refusal(racked_sample(four + "}", {4, 3, 4}),
                 "ranks[1].rack must be a rack that the field racks lists, not 3");
  expect_refusal(racked_sample(four + R"(, "parent": 8})", {}), "racks[0].parent must be a rack");
  expect_refusal(racked_sample(four + R"(, "parent": 9)" + nine + R"(, "parent": 4})", {}),
                 "rack 4 is below itself");
  expect_refusal(racked_sample(four + R"(, "parent": 9)" + nine + R"(, "parent": 9})", {}),
                 "cycle");
  expect_refusal(racked_sample(four + "}, " + four + "}", {}), "no other rack has, not 4");
  expect_refusal(racked_sample(four + nine + "}", {4, 4, 9}), "ranks 0 and 2 share node");
}

TEST(PlatformFile, RefusalsNameTheField) {
  for (const char* rate : {"0", "-47.8", "\"fast\"", "null", "[1]", "1e30"}) {
    expect_refusal(sample_with("47.8", rate), "ranks[1].link_mbit_s must be a number");
  }
  for (const char* rate : {"NaN", "inf", "1e999", "47,8"}) {
    expect_refusal(sample_with("47.8", rate), "the field link_mbit_s");
  }
  expect_refusal(sample_with("\"latency_us\": 14,", ""), "ranks[1].latency_us is missing");
  expect_refusal(sample_with("5.001", "-1"), "ranks[1].send_overhead_us");
  expect_refusal(sample_with("\"rank\": 1", "\"rank\": 2"), "ranks[1].rank must be 1");
  expect_refusal(sample_with("16384", "0.5"), "burst_bytes");
  expect_refusal(sample_with("version\": 1", "version\": 2"), "format_version must be 1");
  expect_refusal(sample_with("-platform", "-results"), "format must be");
  expect_refusal(sample_with("\"ranks\"", "\"pairs\": [[]], \"ranks\""), "pairs must be");
  expect_refusal(sample_with("", ""), "lists 3 ranks, but this run has 4", 4);
  const auto adding = [](const std::string& field) { return sample_with("{", "{" + field + ","); };
  expect_refusal(adding(R"("node_protocol": 4096)"), "node_protocol must be an object");
  expect_refusal(adding(R"("node_protocol": {"progress_needs_sender": "no"})"), "true or false");
  expect_refusal(sample_with("5.001", R"(5, "send_ns_per_byte": -1)"), "[1].send_ns_per_byte");
  expect_refusal("[]", "the file must be an object");
  expect_refusal("", "not JSON");
}

}  // namespace
}  // namespace collbench
