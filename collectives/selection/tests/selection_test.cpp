#include <gtest/gtest.h>

#include <numeric>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/tests/racked.hpp"
#include "collectives/schedule/checker/checker.hpp"
#include "collectives/selection/choice.hpp"
#include "collectives/selection/pricing.hpp"

namespace collbench {
namespace {

using enum Collective;

std::string sample_text() {
  return read_file(TEST_FOLDER "/tuning_v1.json", "the sample", MiB);
}

Tuning sample() {
  return parse_tuning(sample_text(), "sample");
}

std::string edited(const std::string& from, const std::string& to) {
  std::string text = sample_text();
  return text.replace(text.find(from), from.size(), to);
}

std::string complaint_about(const std::string& text) {
  try {
    parse_tuning(text, "t.json");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string chosen(const Problem& problem, const Platform& platform, const Tuning* tuning) {
  const auto [variant, basis] = make_choice(problem, platform, tuning, SelectionMode::application);
  return basis == "model" ? basis : variant.name();
}

Problem exchange(Bytes to_first, Bytes to_others) {
  std::vector<Transfer> transfers;
  for (int cell = 0; cell < 16; ++cell) {
    transfers.push_back({cell / 4, cell % 4, cell % 4 == 0 ? to_first : to_others});
  }
  return {.collective = alltoallv, .ranks = 4, .traffic = std::make_shared<Traffic>(4, transfers)};
}

std::vector<double> links_mbit(const Platform& platform) {
  std::vector<double> links;
  for (const RankSpeed& speed : platform.speeds) {
    links.push_back(speed.link.mbit());
  }
  return links;
}

TEST(TuningFile, Version1IsReadAndWrittenBackUnchanged) {
  const Tuning tuning = sample();
  EXPECT_EQ(tuning.rules.at(1), (Rule{.collective = bcast,
                                      .from = 48 * KiB,
                                      .root_class = 1,
                                      .variant = "native-pipeline:segment=16K",
                                      .otherwise = "pipeline"}));
  EXPECT_EQ(tuning.steers, (std::vector{bcast, gather, gatherv, reduce, allreduce, alltoallv}));
  EXPECT_EQ(format_tuning(tuning), sample_text());
}

TEST(TuningFile, Version2SaysWhatItSteers) {
  const std::string text = read_file(TEST_FOLDER "/tuning_v2.json", "the sample", MiB);
  const Tuning tuning = parse_tuning(text, "sample");
  EXPECT_EQ(tuning.steers, (std::vector{bcast, alltoallv, allgather, allgatherv}));
  EXPECT_EQ(format_tuning(tuning), text);
  const auto chosen_for = [&](const std::vector<Bytes>& sizes) {
    const Problem problem{
        .collective = allgatherv, .ranks = 4, .shares = std::make_shared<Shares>(sizes)};
    return chosen(problem, tuning.platform, &tuning);
  };
  EXPECT_EQ(chosen_for({90, 100, 90, 100}), "ring");
  EXPECT_EQ(chosen_for({10, 100, 0, 10}), "bruck");
}

TEST(TuningFile, HandEditsMeanTheSame) {
  EXPECT_EQ(parse_tuning(edited(R"("below": "48K")", R"("below": 49152)"), ""), sample());
  EXPECT_EQ(parse_tuning(edited(R"("from": "0", "below")", R"("below")"), ""), sample());
  EXPECT_EQ(parse_tuning(edited("[\n", "[ // checked in May\r\n"), ""), sample());
  EXPECT_EQ(parse_tuning("\xEF\xBB\xBF" + sample_text(), ""), sample());
}

TEST(TuningFile, EveryFaultNamesItsField) {
  const char* const faults[][3] = {
      {"collbench-tuning", "collbench-platform", "not a tuning file"},
      {R"("format_version": 1)", R"("format_version": 3)", "format_version must be 1 or 2"},
      {R"("format_version": 1)", R"("format_version": 2)", "steers is missing"},
      {R"("format_version": 1)", R"("format_version": 2, "steers": ["scan"])", "steers[0]: must"},
      {R"("format_version": 1)", R"("format_version": 1, "steers": [])", "steers: needs"},
      {R"("format_version": 1)", R"("format_version": 1, "without_rule": "native")", "needs"},
      {R"("format_version": 1)", R"("format_version": 2, "steers": [], "communicators": [[[4]]])",
       "communicators[0][0][0]: must"},
      {R"("root_class": 1)", R"("communicators": 1)", "rules[0].communicators: must"},
      {R"("bcast")", R"("bcst")", "rules[0].collective: unknown collective"},
      {R"("below": "48K")", R"("belw": "48K")", "rules[0]: unknown field 'belw'"},
      {R"("below": "48K")", R"("below": "0")", "rules[0].below: must be more"},
      {R"("below": "48K")", R"("below": -4)", "rules[0].below"},
      {R"("below": "48K")", R"("from": "48K")", "from is given twice"},
      {R"("root_class": 1)", R"("root_class": 3)", "rules[0].root_class: must be one of"},
      {R"("from": "1K")", R"("root_class": 1)", "rules[2].root_class: does not apply"},
      {"radix=8", "radix=1", "rules[0].variant: radix must be"},
      {R"("ring")", R"("chain")", "rules[2].variant: unknown allreduce variant"},
      {R"("ring")", R"("auto")", "rules[2].variant: must be a variant to pick"},
      {R"("ring")", R"("r*")", "rules[2].variant: unknown"},
      {R"(, "variant": "ring")", "", "rules[2].variant is missing"},
      {R"("otherwise": "pipeline")", R"("otherwise": 7)", "rules[1].otherwise: must be text"},
      {"[3, 3, 12]", "[3, 0, 12]", "rules[3].shape: must be three numbers"},
      {R"("shape": [3, 3, 12], )", "", "rules[3].shape is missing"},
      {R"("c", "d")", R"("c")", "hosts: must be a list with a name for each"},
      {R"("link_mbit_s": 50)", R"("link_mbit_s": 0)", "platform: ranks[1].link_mbit_s"},
      {R"("delay"})", R"("delay"},)", "not JSON at or after the field variant"}};
  for (const auto& [from, to, expected] : faults) {
    const std::string complaint = complaint_about(edited(from, to));
    EXPECT_TRUE(complaint.starts_with("t.json: ") && complaint.find(expected) != std::string::npos)
        << complaint;
  }
  for (const std::string& text : {std::string{}, std::string{"[]"}, std::string(99'999, '[')}) {
    EXPECT_NE(complaint_about(text), "accepted");
  }
}

TEST(FitPlatform, FollowsHostsThenRanksThenTheTypicalNode) {
  const Tuning tuning = sample();
  using Links = std::vector<double>;
  EXPECT_EQ(links_mbit(fit_platform(tuning, {0, 1, 2, 3}, {"b", "d", "a", "c"})),
            (Links{50, 50, 400, 400}));
  EXPECT_EQ(fit_platform(tuning, {0, 1, 2, 3}, {"w", "x", "y", "z"}), tuning.platform);
  const Platform other = fit_platform(tuning, {0, 0, 1}, {"c", "x"});
  EXPECT_EQ(links_mbit(other), (Links{400, 400, 50}));
  EXPECT_EQ(other.nodes(), 2);
}

TEST(FitPlatform, GivesOtherHostsNoRacks) {
  Tuning tuning{.platform = racked_platform(4, {400, 50}, {0, 0, 1, 1}, {25})};
  EXPECT_EQ(fit_platform(tuning, {0, 1, 2, 3}, {"w", "x", "y", "z"}), tuning.platform);
  tuning.hosts = {"a", "b", "c", "d"};
  EXPECT_EQ(fit_platform(tuning, {0, 1, 2, 3}, tuning.hosts), tuning.platform);
  EXPECT_EQ(fit_platform(tuning, {0, 1, 2, 3}, {"w", "x", "y", "z"}),
            racked_platform(4, {400, 50}, {no_rack}, {}));
}

TEST(FitPlatform, KeepsWhatHoldsForAllNodes) {
  Tuning tuning = sample();
  tuning.platform.port_queue = 64 * KiB;
  tuning.platform.network_protocol.eager_limit = 12 * KiB;
  const Platform other = fit_platform(tuning, {0, 0, 1}, {"c", "x"});
  EXPECT_EQ(other.port_queue, 64 * KiB);
  EXPECT_EQ(other.network_protocol.eager_limit, 12 * KiB);
}

TEST(Choice, RulesCoverTheirSizesRootsAndShapes) {
  const Tuning tuning = sample();
  const auto pick = [&](const Problem& problem) {
    return chosen(problem, tuning.platform, &tuning);
  };
  EXPECT_EQ(pick({bcast, 4, 0, 48 * KiB - 1}), "knomial:radix=8");
  EXPECT_EQ(pick({bcast, 4, 2, 48 * KiB}), "pipeline");
  EXPECT_EQ(pick({bcast, 4, 1, 48 * KiB}), "model");
  EXPECT_EQ(pick({allreduce, 4, 0, MiB}), "ring");
  EXPECT_EQ(pick({allreduce, 4, 0, 2 * MiB}), "model");
  EXPECT_EQ(pick({allreduce, 4, 0, MiB, 8, /*commutative=*/false}), "model");
  EXPECT_EQ(pick(exchange(1000, 900)), "pairwise");
  EXPECT_EQ(pick(exchange(MiB, 100 * KiB)), "delay");
  EXPECT_EQ(pick(exchange(MiB, 500 * KiB)), "model");
}

TEST(Choice, RulesHoldOnlyWhereTheyWereMeasured) {
  const Tuning tuning = sample();
  const Platform reordered = tuning.platform.subset({0, 2, 1, 3});
  EXPECT_EQ(chosen({bcast, 4, 0, MiB}, reordered, &tuning), "pipeline");
  EXPECT_EQ(chosen({bcast, 4, 0, KiB}, reordered, &tuning), "model");
  EXPECT_EQ(chosen({bcast, 3, 0, MiB}, tuning.platform.subset({0, 1, 2}), &tuning), "model");
  EXPECT_EQ(chosen({bcast, 4, 0, MiB}, with_speeds(tuning.platform, {1, 1, 0.5}), &tuning),
            "model");
}

TEST(Choice, SharedMemoryIsNotPickedAcrossNodes) {
  const Tuning tuning =
      parse_tuning(edited(R"("ring")", R"("shared", "otherwise": "two-level-shared")"), "");
  EXPECT_EQ(chosen({allreduce, 4, 0, MiB}, tuning.platform, &tuning), "model");
}

TEST(Choice, ModelKeepsNativeUnlessItIsClearlyBeaten) {
  const Platform even = nominal_platform(8);
  for (const Collective collective : {bcast, gather, reduce, allreduce}) {
    EXPECT_EQ(choose_variant({collective, 8, 0, 8}, even, nullptr).name(), "native");
  }
  EXPECT_EQ(choose_variant({allreduce, 8, 0, MiB}, even, nullptr).name(), "native");
  for (const int ranks : {16, 4096}) {
    const Platform mixed = with_speeds(nominal_platform(ranks), {1, 0.125});
    EXPECT_EQ(choose_variant({allreduce, ranks, 0, GiB, 8}, mixed, nullptr).name(), "pipeline");
  }
}

TEST(Choice, ModelDoesNotCountOnTheLibraryToChooseWellForUnequalLinks) {
  Platform mixed = with_speeds(nominal_platform(16), {0.04, 0.005});
  mixed.burst = 16 * KiB;
  EXPECT_NE(choose_variant({bcast, 16, 0, 64 * KiB}, mixed, nullptr).name(), "native");
}

TEST(Choice, ModelSeesRacksOfEqualNodesAtAnySize) {
  for (const int nodes : {16, 128}) {
    const Platform racks = racked_platform(nodes, {200}, {0, 1, 2, 3}, {50});
    for (const Collective collective :
         {bcast, reduce, allreduce, gather, scatter, allgather, alltoall}) {
      const Bytes bytes = collective == alltoall ? 16 * KiB : 256 * KiB;
      const Variant variant = choose_variant({collective, nodes, 0, bytes, 8}, racks, nullptr);
      EXPECT_EQ(variant.kind, VariantKind::speed_aware)
          << name_of(collective) << " " << variant.name() << " on " << nodes;
    }
  }
}

TEST(Choice, ModelPricesEveryCandidateOnFastLinksToo) {
  std::vector<int> racks(16);
  std::iota(racks.begin(), racks.end(), 0);
  const Platform platform = racked_platform(256, {10'000}, racks, {40'000});
  EXPECT_EQ(choose_variant({allreduce, 256, 0, 4 * MiB, 4}, platform, nullptr).name(), "forest");
}

TEST(Choice, ModelPacesBlocksThatAreTooLongToPrice) {
  const auto pick = [](Collective collective, int nodes, Bytes bytes) {
    const Platform racks = racked_platform(nodes, {10'000}, {0, 1, 2, 3}, {10'000});
    return choose_variant({collective, nodes, 0, bytes, 4}, racks, nullptr).name();
  };
  EXPECT_EQ(pick(allgather, 256, 4 * MiB), "forest");
  EXPECT_EQ(pick(reduce_scatter_block, 256, 4 * MiB), "forest");
  EXPECT_EQ(pick(alltoall, 64, MiB), "receiver-driven");
}

TEST(Choice, ModelCrossesRacksOnceWithAShortScatter) {
  Platform racks = thin_racks();
  for (Rack& rack : racks.racks) {
    rack.latency = std::chrono::microseconds{20};
  }
  for (RankSpeed& speed : racks.speeds) {
    speed.send_overhead = std::chrono::microseconds{10};
  }
  EXPECT_EQ(choose_variant({scatter, 16, 0, 8}, racks, nullptr).name(), "greedy");
}

TEST(Choice, ModelPacesWhatWouldOverflowAQueueHoweverDense) {
  for (const int ranks : {16, 100}) {
    std::vector<Transfer> cells;
    for (int cell = 0; cell < ranks * ranks; ++cell) {
      cells.push_back({cell / ranks, cell % ranks, cell % ranks == 0 ? 128 * KiB : 16 * KiB});
    }
    const Problem hotspot{.collective = alltoallv,
                          .ranks = ranks,
                          .traffic = std::make_shared<Traffic>(ranks, cells)};
    Platform platform = racked_platform(ranks, {100}, {no_rack}, {});
    platform.network_protocol.buffer = 128 * KiB;
    EXPECT_EQ(choose_variant(hotspot, platform, nullptr).name(), "native");
    platform.port_queue = 64 * KiB;
    EXPECT_EQ(choose_variant(hotspot, platform, nullptr).name(), "delay");
  }
}

TEST(Choice, RulesHoldOnlyOnTheRacksWhereTheyWereMeasured) {
  const Tuning tuning{.platform = thin_racks(), .rules = {{.variant = "chain"}}};
  const auto pick = [&](const std::vector<int>& racks, double uplink) {
    return chosen({bcast, 16, 0, MiB}, racked_platform(16, {200}, racks, {uplink}), &tuning);
  };
  EXPECT_EQ(pick({3, 2, 1, 0}, 52), "chain");
  EXPECT_EQ(pick({0, 1, 2, 3}, 100), "model");
  EXPECT_EQ(pick({0, 0, 1, 1, 2, 2, 3, 3}, 50), "model");
  EXPECT_EQ(pick({no_rack}, 50), "model");
}

TEST(Choice, RulesCarryOverToCommunicatorsOfLikeShape) {
  const Platform racks = thin_racks();
  Tuning tuning{.platform = racks,
                .rules = {{.variant = "forest"}, {.collective = reduce, .variant = "chain"}}};
  const Platform ten = racks.subset({9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
  EXPECT_EQ(chosen({bcast, 10, 0, MiB}, ten, &tuning), "forest");
  EXPECT_EQ(chosen({reduce, 10, 0, MiB}, ten, &tuning), "model");
  EXPECT_EQ(chosen({bcast, 7, 0, MiB}, racks.subset({0, 1, 2, 3, 4, 5, 6}), &tuning), "model");
  EXPECT_EQ(chosen({bcast, 10, 0, MiB}, racked_platform(10, {200}, {no_rack}, {}), &tuning),
            "model");
  tuning.platform = nominal_platform(16);
  EXPECT_EQ(chosen({reduce, 24, 0, MiB}, nominal_platform(24), &tuning), "chain");
  tuning.platform = nominal_platform(8);
  tuning.rules = {{.collective = alltoallv, .shape = {{7, 7, 56}}, .variant = "pairwise"}};
  EXPECT_EQ(chosen(exchange(1000, 1000), nominal_platform(4), &tuning), "pairwise");
  EXPECT_EQ(chosen(exchange(1000, 10), nominal_platform(4), &tuning), "model");
}

TEST(Choice, EachKindOfCommunicatorHasItsRulesAndTheRestStaysWithTheLibrary) {
  const CommunicatorSet across{{0, 1, 2, 3}, {4, 5, 6, 7}};
  const Tuning written{.platform = thin_racks(),
                       .rules = {{.from = KiB, .variant = "chain", .communicators = 1},
                                 {.variant = "linear", .communicators = 2}},
                       .communicators = {across, {{0, 4, 8, 12}}},
                       .asks_model = false};
  const Tuning tuning = parse_tuning(format_tuning(written), "");
  EXPECT_EQ(format_tuning(tuning), format_tuning(written));
  const auto pick = [&](Bytes size, const std::vector<Rank>& members) {
    const Platform platform = platform_of_communicator(tuning, tuning.platform, members);
    return chosen({bcast, platform.ranks(), 0, size}, platform, &tuning);
  };
  EXPECT_EQ(pick(MiB, across[1]), "chain");
  EXPECT_EQ(pick(8, across[1]), "native");
  EXPECT_EQ(pick(MiB, {13, 9, 5, 1}), "linear");
  EXPECT_EQ(pick(MiB, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}), "native");
  EXPECT_EQ(platform_of_communicator(tuning, tuning.platform, across[0]).racks.at(0).uplink.mbit(),
            tuning.platform.racks[0].uplink.mbit() / 2);
}

TEST(Choice, OneNodeSharesMemoryUnlessARuleSaysOtherwise) {
  const auto one_node = [](int ranks) {
    Platform platform = nominal_platform(ranks);
    for (RankSpeed& speed : platform.speeds) {
      speed.node = 0;
    }
    return platform;
  };
  const auto pick = [&](const Problem& problem, const Tuning* tuning = nullptr) {
    return choose_variant(problem, one_node(problem.ranks), tuning).name();
  };
  for (const Collective collective : {bcast, gather, reduce, allreduce}) {
    EXPECT_EQ(pick({collective, 2, 0, 8}), "shared");
    EXPECT_EQ(pick({collective, 16, 0, GiB}), "shared");
    EXPECT_EQ(pick({collective, 64, 0, 8}), "native");
    EXPECT_EQ(pick({collective, 1, 0, 8}), "native");
  }
  EXPECT_EQ(pick({reduce, 2, 0, 128 * KiB, /*element_size=*/128 * KiB}), "native");
  EXPECT_EQ(pick(exchange(1000, 900)), "native");
  const Tuning tuning{.platform = one_node(2), .rules = {{.variant = "native"}}};
  EXPECT_EQ(pick({bcast, 2, 0, 8}, &tuning), "native");
  EXPECT_NE(
      choose_variant({bcast, 2, 0, 8}, one_node(2), nullptr, SelectionMode::throttled).planner,
      nullptr);
}

TEST(Choice, AScaledDownProblemKeepsTheRootAndTheMixOfSpeeds) {
  const Platform platform = with_speeds(nominal_platform(4096), {1, 1, 1, 0.25});
  const auto [problem, small] = scale_down({reduce, 4096, 4095, GiB, 12}, platform);
  EXPECT_EQ(small.ranks(), 64);
  EXPECT_EQ(small[problem.root].link, platform[4095].link);
  EXPECT_NEAR(speed_classes(small).at(1).size(), 16, 1);
  EXPECT_EQ(problem.bytes % 12, 0);
  EXPECT_LT(problem.bytes, 4 * MiB);
}

TEST(Choice, WhatTheModelPicksServesTheProblem) {
  Random random{1};
  for (int trial = 0; trial < 80; ++trial) {
    const auto ranks = static_cast<int>(1 + random.below(12));
    const Collective collectives[] = {bcast, gather, reduce, allreduce};
    const Problem problem{.collective = collectives[trial % 4],
                          .ranks = ranks,
                          .root = static_cast<Rank>(random.below(ranks)),
                          .bytes = 8 * static_cast<Bytes>(random.below(1 << random.below(16))),
                          .element_size = 8,
                          .commutative = trial % 3 != 0};
    const Platform platform = with_speeds(nominal_platform(ranks), {1, 0.1, 0.5});
    const Variant variant = choose_variant(problem, platform, nullptr, SelectionMode::throttled);
    ASSERT_NE(variant.planner, nullptr);
    const Plan plan = variant.planner({problem, platform, variant.parameters});
    EXPECT_EQ(find_fault(problem, schedules_of(plan, problem)), std::nullopt) << variant.name();
  }
}

}  // namespace
}  // namespace collbench
