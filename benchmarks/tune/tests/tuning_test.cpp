#include <gtest/gtest.h>

#include <algorithm>

#include "benchmarks/tune/library_rules.hpp"
#include "benchmarks/tune/rules.hpp"
#include "benchmarks/tune/shortlist.hpp"
#include "benchmarks/tune/tasks.hpp"
#include "benchmarks/tune/winner_choice.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using enum Collective;
using Names = std::vector<std::string>;

Measurement rounds_of(const std::vector<double>& times_us) {
  Measurement measurement;
  for (const double time_us : times_us) {
    measurement.rounds.push_back({{.time = from_us(time_us)}});
  }
  return measurement;
}

Measurement steady(double time_us) {
  return rounds_of(std::vector(6, time_us));
}

TunedCell won_by(Bytes size, const std::string& winner, Timings timings) {
  return {size, std::move(timings), {winner}, winner, winner};
}

const VariantNames forced_names{"native-chain", "native-b"};

Variant forced(const ForcedAlgorithm& algorithm, Bytes segment = 0) {
  return {.collective = algorithm.collective,
          .family = "native-" + algorithm.name,
          .kind = VariantKind::library_forced,
          .defaults = {.segment = 0},
          .parameters = {.segment = segment},
          .forced = algorithm};
}

TEST(WinnerChoice, NativeStaysUnlessBeatenBeyondTheNoise) {
  const auto winner = [](const Measurement& ours) {
    return choose_winner(KiB, {}, {{"native", steady(100)}, {"chain", ours}}, "", forced_names)
        .winner;
  };
  EXPECT_EQ(winner(steady(90)), "chain");
  EXPECT_EQ(winner(steady(99)), "native");
  EXPECT_EQ(winner(rounds_of({80, 120, 70, 85, 110, 75})), "native");
}

TEST(WinnerChoice, TiesGoToOursAndThenToThePreviousWinner) {
  Results confirmation{{"native", steady(200)},
                       {"native-chain", steady(100)},
                       {"chain", steady(101)},
                       {"pipeline", steady(101.5)}};
  EXPECT_EQ(choose_winner(KiB, {}, confirmation, "", forced_names).winner, "chain");
  EXPECT_EQ(choose_winner(KiB, {}, confirmation, "pipeline", forced_names).winner, "pipeline");
  confirmation["native-chain"] = steady(50);
  const TunedCell tuned = choose_winner(KiB, {}, confirmation, "", forced_names);
  EXPECT_EQ(tuned.winner, "native-chain");
  EXPECT_EQ(tuned.portable, "chain");
}

TEST(WinnerChoice, NativeIsLeftUnconfirmedOnlyIfFarSlower) {
  EXPECT_EQ(
      leaders_of({{"native", 900}, {"a", 100}, {"b", 110}, {"c", 200}}, "", forced_names, false),
      (Names{"a", "b", "native"}));
  EXPECT_EQ(leaders_of({{"native", 9e5}, {"a", 2e5}, {"native-b", 1e5}}, "", forced_names, false),
            (Names{"native-b", "a"}));
  EXPECT_EQ(leaders_of({{"native", 100}, {"a", 200}}, "a", forced_names, false), Names{});
}

TEST(WinnerChoice, ALeaderAtTheBoundMeetsOnlyThePreviousWinner) {
  const Timings screening{{"native", 900}, {"a", 100}, {"b", 101}, {"c", 102}};
  EXPECT_EQ(leaders_of(screening, "c", forced_names, false, from_us(99)),
            (Names{"a", "c", "native"}));
  EXPECT_EQ(leaders_of(screening, "", forced_names, false, from_us(90)),
            (Names{"a", "b", "c", "native"}));
  EXPECT_EQ(leaders_of(screening, "", forced_names, false, from_us(120)),
            (Names{"a", "b", "c", "native"}));
}

TEST(Rules, BoundaryLiesWhereTheMeasuredCurvesCross) {
  const TunedCell lower = won_by(16 * KiB, "a", {{"a", 10}, {"b", 20}});
  const TunedCell upper = won_by(64 * KiB, "b", {{"a", 80}, {"b", 30}});
  EXPECT_EQ(crossing(lower, upper, std::nullopt), 24 * KiB);
  EXPECT_EQ(crossing(lower, upper, TunedCell{32 * KiB, {{"a", 20}, {"b", 70}}}), 48 * KiB);
  EXPECT_EQ(crossing(won_by(16 * KiB, "a", {{"a", 10}}), upper, std::nullopt), 32 * KiB);
  EXPECT_EQ(midway(0, 1), 1);
}

TEST(Rules, EqualNeighboursMergeAndTheEndsReachAFactorOfTwo) {
  Series series{{.collective = reduce},
                {won_by(KiB, "a", {}), won_by(4 * KiB, "a", {}), won_by(16 * KiB, "b", {})}};
  series.cells[2].from = 6 * KiB;
  EXPECT_EQ(rules_of(series),
            (std::vector<Rule>{
                {.collective = reduce, .from = 512, .below = 6 * KiB, .variant = "a"},
                {.collective = reduce, .from = 6 * KiB, .below = 32 * KiB, .variant = "b"}}));
}

// test_tune.py shows that Open MPI obeys this very file.
TEST(LibraryRules, CoverOneRankCountAndGiveGatherOneRule) {
  const std::string linear = "native-basic_linear";
  const std::string pipeline = "native-pipeline:segment=16K";
  const std::string binomial = "native-binomial";
  const std::vector<Series> series{
      {{.collective = bcast},
       {won_by(64 * KiB, binomial, {{"native", 2}, {binomial, 1}}),
        won_by(256 * KiB, pipeline, {{"native", 2}, {pipeline, 1}})}},
      {{.collective = gather},
       {won_by(8, linear, {{"native", 10}, {binomial, 10}, {linear, 8}}),
        won_by(MiB, binomial, {{"native", 10}, {binomial, 5}, {linear, 10}})}},
      {{.collective = reduce}, {won_by(KiB, "chain", {{"native", 2}, {"chain", 1}})}}};
  const std::vector<Variant> known{
      forced({bcast, "binomial", 6}), forced({bcast, "pipeline", 3, true}, 16 * KiB),
      forced({gather, "basic_linear", 1}), forced({gather, "binomial", 2})};
  EXPECT_EQ(format_ompi_rules(series, 4, known, true).text,
            read_file(TEST_FOLDER "/ompi_rules.txt", "the sample", MiB));
}

// And this one.
TEST(LibraryRules, KeyAllgatherAndAlltoallOnAllBlocksAndGiveScatterOneRule) {
  const auto only = [](Bytes size, const std::string& winner) {
    return won_by(size, winner, {{"native", 2}, {winner, 1}});
  };
  const Timings scatters{{"native", 2}, {"native-binomial", 1}};
  const std::vector<Series> series{
      {{.collective = barrier}, {only(0, "native-double_ring")}},
      {{.collective = scatter},
       {won_by(8, "native-binomial", scatters), won_by(MiB, "native-binomial", scatters)}},
      {{.collective = allgather},
       {only(64 * KiB, "native-linear"), only(256 * KiB, "native-ring")}},
      {{.collective = alltoall}, {only(64 * KiB, "native-modified_bruck")}}};
  const std::vector<Variant> known{forced({barrier, "double_ring", 2}),
                                   forced({scatter, "binomial", 2}),
                                   forced({allgather, "linear", 1}), forced({allgather, "ring", 4}),
                                   forced({alltoall, "modified_bruck", 3})};
  EXPECT_EQ(format_ompi_rules(series, 4, known, true).text,
            read_file(TEST_FOLDER "/ompi_rules_by_total.txt", "the sample", MiB));
}

TEST(LibraryRules, KeepTheMeasuredFanoutAndOwnUpToNeedingCommutativity) {
  const TunedCell tuned = won_by(MiB, "native-chain", {{"native", 2}, {"native-chain", 1}});
  const LibraryRules rules = format_ompi_rules({{{.collective = reduce}, {tuned}}}, 8,
                                               {forced({reduce, "chain", 2, true, true})}, true);
  EXPECT_NE(rules.text.find("\n524288 2 4 0 "), std::string::npos);
  EXPECT_NE(rules.text.find("# Unsafe: reduce by native-chain gives wrong"), std::string::npos);
}

TEST(LibraryRules, NameTheBestSafeAlgorithmUnlessAskedOtherwise) {
  const Variant safe = forced({bcast, "binomial", 6});
  for (const Variant& variant :
       {forced({bcast, "binomial", 6}, 16 * KiB), forced({bcast, "split_binary_tree", 4}),
        forced({bcast, "scatter_allgather", 8}), forced({bcast, "scatter_allgather_ring", 9})}) {
    const std::string unsafe = variant.name();
    TunedCell tuned = won_by(MiB, unsafe, {{"native", 3}, {"native-binomial", 2}, {unsafe, 1}});
    tuned.beat_native.insert("native-binomial");
    const LibraryRules rules =
        format_ompi_rules({{{.collective = bcast}, {tuned}}}, 4, {safe, variant}, false);
    EXPECT_NE(rules.text.find("\n524288 6 0 0 "), std::string::npos) << unsafe;
    EXPECT_EQ(rules.hazards.size(), 1);
  }
  EXPECT_NE(hazard_of(forced({gather, "linear_sync"}, 16 * KiB)), "");
  EXPECT_NE(hazard_of(forced({allreduce, "ring"})), "");
  EXPECT_EQ(hazard_of(forced({allreduce, "recursive_doubling"})), "");
}

TEST(LibraryRules, GiveOpenMpi6ARadix) {
  for (const auto& [algorithm, line] :
       {std::pair{ForcedAlgorithm{reduce, "knomial", 8}, " 8 4 0 #"},
        {{allgather, "bruck-k-fanout", 2}, " 2 4 0 #"},
        {{allgather, "bruck", 2}, " 2 2 0 #"}}) {
    const std::string name = "native-" + algorithm.name;
    const Series series{{.collective = algorithm.collective},
                        {won_by(MiB, name, {{"native", 2}, {name, 1}})}};
    EXPECT_NE(format_ompi_rules({series}, 4, {forced(algorithm)}, true).text.find(line),
              std::string::npos);
  }
}

TEST(OmpiSettings, ForcingIsRefusedWhereAnotherComponentOrARulesFileWouldDecide) {
  const auto obstacle = [](std::array<int, 3> version, const char* rival, bool spans_nodes) {
    return obstacle_to_forcing({version, {{"tuned", 30}, {"basic", 10}, {rival, 35}}}, spans_nodes);
  };
  EXPECT_TRUE(obstacle({5, 0, 3}, "han", true).ends_with("--mca coll ^han"));
  EXPECT_TRUE(obstacle({5, 0, 0}, "ucc", false).ends_with("--mca coll ^ucc"));
  EXPECT_TRUE(obstacle({4, 0, 7}, "hcoll", true).ends_with("--mca coll ^hcoll"));
  EXPECT_EQ(obstacle({5, 0, 3}, "han", false), "");
  EXPECT_EQ(obstacle({5, 0, 4}, "han", true), "");
  EXPECT_EQ(obstacle({4, 1, 0}, "hcoll", true), "");
  EXPECT_NE(obstacle_to_forcing({{4, 1, 4}, {}, "site.txt"}, true), "");
  EXPECT_EQ(obstacle_to_forcing({{5, 0, 0}, {}, "site.txt"}, true), "");
}

TEST(OmpiSettings, RivalsLeaveTheUsersOwnChoiceOfComponents) {
  EXPECT_EQ(without_rivals_of_tuned(""), "^han,hcoll,ucc");
  EXPECT_EQ(without_rivals_of_tuned("^ucc,sm"), "^sm,han,hcoll,ucc");
  EXPECT_EQ(without_rivals_of_tuned("han,tuned,basic"), "tuned,basic");
}

TEST(FreshCheck, AWinnerThatDoesNotWinAgainGivesWayToTheNextThatDoes) {
  const auto checked = [](double winner_us, double portable_us) {
    TunedCell tuned{.winner = "native-ring", .portable = "chain"};
    FreshResults fresh{
        {{"native", steady(100)}, {"auto", steady(winner_us)}, {"chain", steady(portable_us)}}};
    drop_losers(tuned, fresh);
    return Names{tuned.winner, tuned.portable};
  };
  EXPECT_EQ(checked(50, 60), (Names{"native-ring", "chain"}));
  EXPECT_EQ(checked(50, 99), (Names{"native-ring", "native"}));
  EXPECT_EQ(checked(122, 60), (Names{"chain", "chain"}));
  EXPECT_EQ(checked(122, 101), (Names{"native", "native"}));
}

TEST(FreshCheck, OneThatWinsAloneMustAlsoKeepUpBackToBack) {
  const auto checked = [](double streamed_us) {
    TunedCell tuned{.winner = "chain", .portable = "chain"};
    FreshResults fresh{.alone = {{"native", steady(100)}, {"auto", steady(50)}},
                       .back_to_back = {{"native", steady(100)}, {"auto", steady(streamed_us)}}};
    Names names = drop_losers(tuned, fresh);
    names.push_back(tuned.winner);
    return names;
  };
  EXPECT_EQ(checked(104), (Names{"chain"}));
  EXPECT_EQ(checked(107), (Names{"chain (back to back)", "native"}));
}

TEST(FreshCheck, OneThatFailsAfreshGetsNoRule) {
  const Results both{{"native", steady(100)}, {"auto", steady(50)}};
  const Results only_native{{"native", steady(100)}};
  for (FreshResults fresh : {FreshResults{only_native}, FreshResults{both, only_native}}) {
    TunedCell tuned{.winner = "chain", .portable = "chain"};
    drop_losers(tuned, fresh);
    EXPECT_EQ(tuned.winner, "native");
  }
}

TEST(CellsToTune, AllNamesEveryCollectiveThatHasAlgorithms) {
  EXPECT_EQ(cells_to_tune({}).collectives,
            (Names{"bcast", "gather", "gatherv", "reduce", "allreduce", "alltoallv"}));
  const Names all = cells_to_tune({.collectives = {"all"}}).collectives;
  for (const Collective collective : all_collectives()) {
    EXPECT_EQ(std::ranges::count(all, name_of(collective)), is_point_to_point(collective) ? 0 : 1);
  }
  EXPECT_THROW(cells_to_tune({.collectives = {"all,pingpong"}}), InputError);
}

TEST(Shortlist, LeadsWithWhatSuitsTheLinksAndOmitsWhatRefuses) {
  const std::vector<Variant> all = variants_of(allreduce);
  std::vector<const Variant*> variants;
  for (const Variant& variant : all) {
    variants.push_back(&variant);
  }
  const Platform mixed = with_speeds(nominal_platform(8), {1, 0.125});
  Problem problem{.collective = allreduce, .ranks = 8, .bytes = MiB, .element_size = 8};
  const std::vector<Candidate> priced = shortlist(variants, problem, mixed);
  const auto over_leader = [&](const std::string& name) {
    return to_us(std::ranges::find(priced, name, &Candidate::name)->price) / to_us(priced[0].price);
  };
  // A segmented binomial tree also has the slow ranks as its leaves here, so it may lead by a hair.
  EXPECT_LT(over_leader("pipeline"), 1.05);
  EXPECT_GT(over_leader("ring"), 1.5);
  problem.commutative = false;
  const std::vector<Candidate> ordered = shortlist(variants, problem, mixed);
  EXPECT_EQ(std::ranges::count(ordered, "ring", &Candidate::name), 0);
  EXPECT_EQ(std::ranges::count(ordered, "recursive-doubling", &Candidate::name), 1);
}

}  // namespace
}  // namespace collbench
