#include <fmt/core.h>

#include <fstream>
#include <random>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/format.hpp"
#include "collectives/trace/tests/expected_calls.hpp"

namespace collbench::trace {
namespace {

const std::string sample = TEST_FOLDER "/sample_v1";

class Reader : public testing::Test {
 protected:
  void put(Rank rank, const std::string& text) {
    std::ofstream{file_of_rank(folder_.path, rank)} << text;
  }

  // Each body starts at line 6.
  void write(const std::vector<std::string>& bodies) {
    for (Rank rank = 0; rank < std::ssize(bodies); ++rank) {
      put(rank,
          fmt::format(
              "collbench-trace 1\nrun 7 {} {}\nhost h\nprogram p\nstart 0\n{}finish 0 0 0 5 0\n",
              rank, bodies.size(), bodies[rank]));
    }
  }

  // Returns the text of rank 1.
  std::string copy_sample() {
    std::filesystem::copy(sample, folder_.path);
    return read_file(file_of_rank(sample, 1), "the sample", MiB);
  }

  Trace read() const { return read_trace(folder_.path); }

  std::string complaint() const {
    try {
      read();
    } catch (const InputError& error) {
      return error.what();
    }
    return "none";
  }

  void expect_refusal(const std::string& words) const {
    EXPECT_NE(complaint().find(words), std::string::npos) << complaint() << "\nlacks: " << words;
  }

  ScratchFolder folder_;
};

TEST_F(Reader, OpensVersion1) {
  expect_trace_of_calls(read_trace(sample), /*version=*/1);
}

TEST_F(Reader, OpensWhatAWindowsEditorSaved) {
  std::string saved = "\xEF\xBB\xBF";
  for (const std::string& line : split(copy_sample(), '\n')) {
    saved += line + " \r\n";
  }
  put(1, saved);
  expect_trace_of_calls(read(), /*version=*/1);
}

TEST_F(Reader, FindsACutAnywhere) {
  const std::string whole = copy_sample();
  for (std::size_t size = 0; size < whole.rfind("finish") + 12; size += 7) {
    const std::string part = whole.substr(0, size);
    put(1, part);
    expect_refusal(
        fmt::format("rank 1, line {}: the file is cut off", std::ranges::count(part, '\n') + 1));
  }
}

TEST_F(Reader, ReadsOrRefusesAnyDamage) {
  const std::string whole = copy_sample();
  std::mt19937 random{1};
  int refused = 0;
  for (int turn = 0; turn < 500; ++turn) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = "0129- \nx"[random() % 8];
    put(1, damaged);
    if (const std::string said = complaint(); said != "none") {
      EXPECT_TRUE(said.starts_with("the trace of rank ")) << said;
      ++refused;
    }
  }
  EXPECT_GT(refused, 250);
}

TEST_F(Reader, NamesFilesThatDoNotBelong) {
  expect_refusal("holds no trace");
  write({"", "", ""});
  put(3, "collbench-trace 1\nrun 6 3 4\nhost h\nprogram p\n");
  expect_refusal("rank 3, line 2: it is from another run");
  put(1, "collbench-trace 1\nrun 8 1 3\nhost h\nprogram p\n");
  expect_refusal("rank 1, line 2: it is from another run");
  put(1, "collbench-trace 1\nrun 7 2 3\n");
  expect_refusal("rank 1, line 2: rank 2 wrote this file");
  put(1, "collbench-trace 3\n");
  expect_refusal("rank 1, line 1: its format is version 3");
  std::filesystem::remove(file_of_rank(folder_.path, 1));
  expect_refusal("rank 1 of 3 is missing");
  std::filesystem::resize_file(file_of_rank(folder_.path, 2), largest_trace);
  expect_refusal("over the size limit of 512M");
}

TEST_F(Reader, NamesWhatLacksItsOtherSide) {
  write({"send 0 1 5 8 0 0 1 1\nsend 0 1 5 9 0 0 1 1\n", "receive 0 0 5 0 1 1\n"});
  expect_refusal("rank 0, line 7: unmatched message: rank 1 never receives these 9 bytes");
  write({"", "receive 0 0 5 0 1 1\n"});
  expect_refusal("rank 1, line 6: unmatched message: rank 0 never sends");
  write({"", "barrier 0 0 0 1 1 1 1\n"});
  expect_refusal("rank 1, line 6: rank 0 never joins this barrier");
  write({"bcast 0 0 8 1 1 1 1\n", "bcast 0 1 8 1 1 1 1\n"});
  expect_refusal("rank 1, line 6: this is bcast (root 1, 8 bytes), but rank 0 has bcast (root 0");
  write({"sent 3 1 1\n", ""});
  expect_refusal("rank 0, line 6: request 3 is not under way");
}

TEST_F(Reader, CountsReceivesThatWereLeftOpen) {
  write({"send 0 1 5 8 0 1 1 1\n",
         "receive 0 0 5 1 1 1\nreceive 0 0 5 2 1 1\nreceive 0 -1 5 3 1 1\n"});
  const Trace trace = read();
  EXPECT_EQ(trace.events[1][0].bytes, 8);
  EXPECT_EQ(unmodelled_counts(trace)["receives that were never completed"], 2);
}

TEST_F(Reader, TellsSpinningFromWorkBetweenPolls) {
  write(
      {"receive 0 0 5 1 0 0\n"
       "poll 101 5000 0 9000\n"
       "send 0 0 5 8 0 0 0 0\n"
       "poll 11 50000 0 60000\n"
       "poll 101 5000 0 9000\n"
       "received 1 0 5 0 0\n"});
  const Trace trace = read();
  const std::vector<Event>& events = trace.events[0];
  EXPECT_EQ(events[1].work, Time{5000});
  EXPECT_EQ(std::pair(events[3].work, events[3].duration), std::pair(Time{50000}, Time{10000}));
  EXPECT_EQ(std::pair(events[4].work, events[4].duration), std::pair(Time{0}, Time{9000}));
  EXPECT_EQ(trace.warnings.size(), 1);
}

TEST_F(Reader, KeepsEveryGapAndSpreadsTheDrift) {
  put(0,
      "collbench-trace 1\nrun 7 0 1\nhost h\nprogram p\nstart 100\n"
      "communicator 2 0 -1 0 0 1 1 400 0\nnew_communicator 0 0 0 1 1 0 200\nfinish 10 1 3 300 9\n");
  const Trace trace = read();
  const std::vector<Event>& events = trace.events[0];
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(std::pair(events[0].gap, events[0].entered), std::pair(Time{400}, Time{505}));
  EXPECT_EQ(std::pair(events[1].gap, events[1].entered), std::pair(Time{300}, Time{1010}));
  EXPECT_EQ(trace.warnings.size(), 2);
}

}  // namespace
}  // namespace collbench::trace
