#include "collectives/base/text.hpp"

#include <gtest/gtest.h>

#include "collectives/base/errors.hpp"
#include "collectives/base/units.hpp"

namespace collbench {
namespace {

TEST(Units, ReadsSizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_bytes("0"), 0);
  EXPECT_EQ(parse_bytes(" 16 k "), 16 * KiB);
  EXPECT_EQ(parse_bytes("1.5MiB"), 1536 * KiB);
  EXPECT_EQ(parse_bytes("3gb"), 3 * GiB);
  EXPECT_EQ(parse_bytes("8B"), 8);
}

TEST(Units, RefusesWhatIsNoSize) {
  for (const char* text : {"", "K", "-1", "1.5", "16X", "1,024", "0x10", "nan", "inf", "1025G"}) {
    EXPECT_THROW(parse_bytes(text), InputError) << text;
  }
}

TEST(Units, WritesSizesThatReadBack) {
  EXPECT_EQ(format_bytes(1536 * KiB), "1536K");
  for (const Bytes size : {Bytes{0}, Bytes{1000}, KiB, MiB + 1, 3 * GiB}) {
    EXPECT_EQ(parse_bytes(format_bytes(size)), size);
  }
}

TEST(Units, WritesTimesInThreeDigits) {
  EXPECT_EQ(format_time(Time{999}), "999 ns");
  EXPECT_EQ(format_time(Time{999'600}), "1 ms");
  EXPECT_EQ(format_time(from_us(44'123)), "44.1 ms");
  EXPECT_EQ(format_time(std::chrono::hours{1}), "3600 s");
}

TEST(Units, RatesRoundUpAndDoNotOverflow) {
  const Rate rate = Rate::of_mbit(80'000);
  EXPECT_EQ(rate.time_for(0), Time{0});
  EXPECT_EQ(rate.time_for(1), Time{1});
  EXPECT_EQ(rate.time_for(1000 * GiB), Time{100 * GiB});
  EXPECT_EQ(rate.bytes_in(Time{100 * GiB}), 1000 * GiB);
  EXPECT_EQ(Rate::of(1000 * GiB, Time{100 * GiB}), rate);
}

TEST(Text, SplitTrimsAndKeepsEmptyPieces) {
  EXPECT_EQ(join(split(" a ,,b\r\n,", ','), "|"), "a||b|");
  EXPECT_EQ(split("", ',').size(), 1);
  EXPECT_EQ(trim(" \t"), "");
}

TEST(Text, ANumberIsFiniteAndFillsTheText) {
  EXPECT_EQ(parse_number(" 2.5e-1 "), 0.25);
  for (const char* text : {"", "1x", "1 2", "nan", "inf", "1e999"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

TEST(Text, SuggestsANearNameOrListsThemAll) {
  EXPECT_EQ(unknown_name("variant", "Binomal", {"binary", "binomial"}),
            "unknown variant 'Binomal'; did you mean 'binomial'?");
  EXPECT_EQ(unknown_name("variant", "xyz", {"binary", "binomial"}),
            "unknown variant 'xyz'; choose from binary, binomial");
}

TEST(Text, ReadsWholeFilesWithinTheLimit) {
  const std::string path = TEST_FOLDER "/text_test.cpp";
  const std::string text = read_file(path, "source", MiB);
  EXPECT_TRUE(text.starts_with("#include") && text.ends_with("collbench\n"));
  EXPECT_THROW(read_file(path, "source", text.size() - 1), InputError);
  EXPECT_THROW(read_file(path + ".missing", "source", MiB), InputError);
  EXPECT_THROW(read_file(TEST_FOLDER, "source", MiB), InputError);
}

}  // namespace
}  // namespace collbench
