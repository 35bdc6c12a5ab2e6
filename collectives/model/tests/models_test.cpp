// Each model against the closed forms in docs/predicting.md.
#include <gtest/gtest.h>

#include "collectives/model/platform/scaling.hpp"
#include "collectives/model/tests/playing.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;
using enum Model;

constexpr Time o = 2us;
constexpr Time g = 4us;
constexpr Time L = 6us;
constexpr Time G = 10ns;
constexpr Time send_per_byte = 2ns;
constexpr Time receive_per_byte = 1ns;
constexpr Bytes S = 1000;
constexpr Bytes long_size = 60'000;

Platform textbook(int ranks) {
  Platform platform = bare_links(std::vector<std::int64_t>(ranks, 1us / G));
  for (RankSpeed& speed : platform.speeds) {
    speed.send_overhead = speed.receive_overhead = o;
    speed.gap = g;
    speed.latency = L / 2;
    speed.send_per_byte = {1000 * send_per_byte.count()};
    speed.receive_per_byte = {1000 * receive_per_byte.count()};
  }
  platform.network_protocol = {.eager_limit = S, .sent_ahead = 0};
  return platform;
}

Time one_message(const Platform& platform, Bytes size, Model model) {
  return play_at_once(platform, {{0, 1, size}}, {.model = model}).finish;
}

Time broadcast(const std::vector<Rank>& parents, Bytes size, Model model) {
  const auto build = [&](Builder& builder) {
    const Range data = builder.scratch(size);
    const StepId received =
        builder.rank() > 0 ? builder.receive(parents[builder.rank()], data) : no_step;
    for (Rank child = 1; child < std::ssize(parents); ++child) {
      if (parents[child] == builder.rank()) {
        builder.send(child, data, {received});
      }
    }
  };
  return play(textbook(std::ssize(parents)), build, {.model = model}).finish;
}

// Rank 0 sends to rank 1, and each computes for its span between posting and waiting.
Prediction overlap(const Platform& platform, Bytes size, std::vector<Time> spans, Model model) {
  const auto build = [&](Builder& builder) {
    const Range data = builder.scratch(size);
    builder.rank() == 0 ? builder.send(1, data) : builder.receive(0, data);
    if (spans[builder.rank()] > 0us) {
      builder.compute(spans[builder.rank()]);
    }
  };
  return play(platform, build, {.model = model});
}

TEST(Hockney, EachMessageHoldsItsPortForStartUpPlusSizeOverRate) {
  const Time each = 2 * o + L + G * long_size;
  EXPECT_EQ(one_message(textbook(2), long_size, hockney), each);
  EXPECT_EQ(broadcast({0, 0, 0, 0, 0}, long_size, hockney), 4 * each);
  EXPECT_EQ(broadcast({0, 0, 0, 0, 1, 1, 2, 4}, long_size, hockney), 3 * each);
}

TEST(LogGP, KarpsTreeOfEightTakes24) {
  EXPECT_EQ(broadcast({0, 0, 0, 0, 0, 1, 1, 2}, 0, loggp), 24us);
  EXPECT_EQ(broadcast({0, 0, 0, 0, 0}, 0, loggp), 3 * g + 2 * o + L);
  EXPECT_EQ(one_message(textbook(2), long_size, loggp), 2 * o + L + G * long_size);
}

TEST(LogGPS, AddsCopiesAndAboveTheEagerLimitAHandshake) {
  for (const Model model : {loggps, loggpo}) {
    EXPECT_EQ(one_message(textbook(2), S, model),
              (o + send_per_byte * S) + L + G * S + (o + receive_per_byte * S));
    EXPECT_EQ(one_message(textbook(2), S + 1, model), 4 * o + 3 * L + o + G * (S + 1) + o);
  }
}

TEST(LogGPS, ALongSendWaitsForALateReceiverButNotForItsBuffer) {
  Platform platform = textbook(2);
  const auto sender_finish = [&](Model model) {
    return play_at_once(platform, {{0, 1, long_size}}, {.model = model, .entries = {0us, 500us}})
        .rank_finish[0];
  };
  const Time cleared = 500us + 4 * o + L;
  EXPECT_EQ(sender_finish(loggp), o);
  EXPECT_EQ(sender_finish(loggps), cleared + G * long_size);
  platform.network_protocol.buffer = long_size / 2;
  EXPECT_EQ(sender_finish(loggps), cleared + G * long_size / 2);
  platform.network_protocol.buffer = long_size;
  EXPECT_EQ(sender_finish(loggps), cleared + send_per_byte * long_size);
}

TEST(LogGPO, ALongMessageWaitsForTheEndThatItNeeds) {
  constexpr Time work = 5ms;
  Platform platform = textbook(2);
  const auto finish = [&](std::vector<Time> spans, Model model) {
    return overlap(platform, long_size, std::move(spans), model).finish;
  };
  EXPECT_EQ(finish({work, 0us}, loggp), o + work);
  EXPECT_EQ(finish({work, 0us}, loggpo), o + work + 2 * o + G * long_size + L + o);
  EXPECT_EQ(finish({0us, work}, loggpo), work + 4 * o + 2 * L + G * long_size + o);
  platform.network_protocol.needs_sender = false;
  EXPECT_EQ(finish({work, 0us}, loggpo), o + work);
  EXPECT_GT(finish({0us, work}, loggpo), work + G * long_size);
  platform.network_protocol.needs_receiver = false;
  EXPECT_EQ(finish({work, work}, loggpo), finish({work, work}, loggps));
}

TEST(LogGPO, AShortMessageOverlapsAndTheTimeIsAccountedFor) {
  const Prediction prediction = overlap(textbook(2), S, {1ms, 0us}, loggpo);
  EXPECT_EQ(prediction.rank_finish[1], one_message(textbook(2), S, loggpo));
  EXPECT_EQ(prediction.rank_cpu[0].compute, 1ms);
  EXPECT_EQ(prediction.rank_cpu[0].overhead, o + send_per_byte * S);
  EXPECT_EQ(prediction.rank_cpu[1].overhead, o + receive_per_byte * S);
}

TEST(LogGPO, DataBeyondTheBufferStallsWhenTheSenderLeavesMpi) {
  Platform platform = textbook(2);
  const auto build = [](Builder& builder) {
    if (builder.rank() == 1) {
      builder.receive(0, builder.scratch(long_size));
    } else {
      builder.send(1, builder.scratch(long_size));
      builder.compute(5ms, {builder.hold_until(50us)});
    }
  };
  EXPECT_GT(play(platform, build).rank_finish[1], 5ms + G * long_size / 2);
  platform.network_protocol.buffer = long_size;
  EXPECT_EQ(play(platform, build).rank_finish[1], one_message(platform, long_size, loggpo));
}

TEST(Models, TakeEachRanksOwnParametersAndTheNodes) {
  Platform platform = textbook(2);
  platform.speeds[1].receive_overhead = 50us;
  for (const Model model : {hockney, loggp, loggps, loggpo}) {
    EXPECT_EQ(one_message(platform, 0, model), o + L + 50us) << name_of(model);
    EXPECT_EQ(parse_model(name_of(model)), model);
  }
  platform.speeds[1].node = 0;
  platform.node_overheads = {.send = 100ns, .receive = 200ns};
  EXPECT_EQ(one_message(platform, 0, loggpo), 300ns + platform.within_node.latency);
}

TEST(Scaling, GivesFurtherNodesRacksOfTheirOwn) {
  Platform measured = textbook(4);
  measured.racks = {{Rate{1000}}, {Rate{2000}}};
  for (Rank rank = 0; rank < 4; ++rank) {
    measured.speeds[rank].rack = rank / 2;
  }
  const Platform larger = scaled(measured, {.ranks = 10, .rate_factor = 2});
  EXPECT_EQ(larger.racks.size(), 5);
  EXPECT_EQ(larger[7].rack, 3);
  EXPECT_EQ(larger.racks[3].uplink, Rate{4000});
  EXPECT_EQ(scaled(measured, {.ranks = 8, .ranks_per_node = 2}).racks, measured.racks);
  EXPECT_TRUE(scaled(measured, {.ranks = 2}).racks.empty());
}

TEST(Scaling, RepeatsTheNodesAndSaysWhatItAssumes) {
  Platform measured = with_speeds(textbook(3), {1, 0.5, 1});
  measured.speeds[2].node = 0;
  const Platform larger = scaled(measured, {.ranks = 8, .latency_factor = 2, .rate_factor = 10});
  EXPECT_EQ(larger.nodes(), 6);
  EXPECT_TRUE(larger.share_node(3, 5));
  EXPECT_EQ(larger.path(3, 7), (Path{2 * L, Rate{500'000'000}}));
  EXPECT_EQ(larger.network_protocol, measured.network_protocol);
  EXPECT_EQ(scaled(measured, {.ranks = 12, .ranks_per_node = 4})[7].link, measured[1].link);
  EXPECT_EQ(scaled(measured, {}), measured);
  EXPECT_TRUE(extrapolations(measured, {.ranks = 2}).empty());
  EXPECT_EQ(extrapolations(measured, {.ranks = 12, .ranks_per_node = 4, .rate_factor = 2}).size(),
            3);
}

}  // namespace
}  // namespace collbench
