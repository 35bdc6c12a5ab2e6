#include <gtest/gtest.h>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/profile/profile.hpp"

namespace collbench {
namespace {

const std::string sample = read_file(TEST_FOLDER "/profile_v1.json", "the sample", MiB);

std::string refusal_of(const std::string& text, std::optional<int> ranks = std::nullopt) {
  try {
    parse_profile(text, "app.json", ranks);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ProfileFile, VersionOneIsReadAndWrittenBackTheSame) {
  const Profile profile = parse_profile(sample, "sample", 4);
  EXPECT_EQ(format_profile(profile), sample);
  EXPECT_EQ(profile.wall, std::chrono::milliseconds{2500});
  EXPECT_EQ(profile.members_of(profile.cells[1]), (std::vector{2, 0}));
  EXPECT_EQ(profile.cells[0].samples[0].arrivals[0], Time{1'000'250});
  EXPECT_EQ(problem_of(profile.cells[1], profile.cells[1].samples[0]).output_size(0), 6000);
  EXPECT_EQ(problem_of(profile.cells[3], profile.cells[3].samples[0]).share_size(3), 16);
}

TEST(ProfileFile, OneThatIsCutOffAnywhereIsRefusedByName) {
  for (std::size_t length = 0; length < sample.size() - 1; length += 7) {
    EXPECT_TRUE(
        refusal_of(sample.substr(0, length)).starts_with("app.json: the profile is cut off"))
        << length << ": " << refusal_of(sample.substr(0, length));
  }
}

TEST(ProfileFile, FaultsAreNamed) {
  EXPECT_EQ(refusal_of(sample, 8), "app.json: the profile is of 4 ranks, but this launch has 8");
  const std::string faults[][3] = {{"collbench-profile", "collbench-tuning", "not a profile"},
                                   {"version\": 1", "version\": 2", "format_version must be 1"},
                                   {"[2, 0]", "[2, 2]", "communicators[1]"},
                                   {"[3, 1]", "[4, 1]", "communicators[2][0]"},
                                   {"[3, 1]", "[3; 1]", "not JSON"},
                                   {"cator\": 2", "cator\": 3", "cells[2].communicator"},
                                   {"[0, 3, 2, 1]", "[0, 3]", "samples[1].arrivals_us"},
                                   {"[1,0,4000]", "[2,0,4000]", "transfers[2][0]"},
                                   {"[8, 0, 24", "[9, 0, 24", "multiple of element_size"}};
  for (const auto& [right, wrong, named] : faults) {
    const std::string text = std::string{sample}.replace(sample.find(right), right.size(), wrong);
    EXPECT_NE(refusal_of(text).find(named), std::string::npos) << refusal_of(text);
  }
}

}  // namespace
}  // namespace collbench
