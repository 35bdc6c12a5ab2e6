#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "benchmarks/patterns/arrival.hpp"
#include "benchmarks/patterns/generators.hpp"
#include "benchmarks/patterns/pattern.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;
using Rows = std::vector<std::vector<Time>>;

class File {
 public:
  explicit File(const std::string& text) { std::ofstream{path, std::ios::binary} << text; }
  ~File() { std::remove(path.c_str()); }

  const std::string name = "patterns" + std::to_string(getpid()) + ".txt";
  const std::string path = testing::TempDir() + name;
};

std::string matrix_of(const std::string& text, int ranks) {
  const Pattern pattern{File{text}.path, ranks, 1};
  return format_matrix(pattern.alltoallv(pattern.own_size().value()));
}

std::string generated(const std::string& name, int ranks, Bytes size, std::uint64_t seed = 1) {
  return format_matrix(Pattern{name, ranks, seed}.alltoallv(size));
}

template <class Call>
void expect_refusal(Call call, const std::string& cause) {
  try {
    call();
    ADD_FAILURE() << "accepted, instead of: " << cause;
  } catch (const InputError& error) {
    EXPECT_NE(std::string{error.what()}.find(cause), std::string::npos) << error.what();
  }
}

TEST(Generated, HaveTheirShapes) {
  EXPECT_EQ(generated("uniform", 2, 5), "5,5\n5,5\n");
  EXPECT_EQ(generated("hotspot", 3, 80), "80,80,10\n80,80,10\n80,80,10\n");
  EXPECT_TRUE(generated("incast", 16, 16).starts_with("1,1,16,1,1,1,1,16,1,1,1,1,16,1,1,1\n"));
  EXPECT_EQ(generated("stencil:dimensions=1", 4, 7), "0,7,0,7\n7,0,7,0\n0,7,0,7\n7,0,7,0\n");
  EXPECT_EQ(Pattern("stencil:dimensions=3", 27, 1).alltoallv(8).total_sent(13), 6 * 8);
  EXPECT_EQ(Pattern("zipf", 4, 1).alltoallv(12).total_sent(0), 12 + 6 + 4 + 3);
}

TEST(Generated, ScaleTheirLargestTravellingCellToTheSize) {
  for (const std::string& name : generator_names()) {
    for (int ranks = 1; ranks <= 17; ++ranks) {
      const Pattern pattern{name, ranks, 3};
      EXPECT_EQ(pattern.name(), name);
      EXPECT_EQ(pattern.own_size(), std::nullopt);
      EXPECT_TRUE(pattern.alltoallv(0).transfers().empty());
      for (const Traffic& traffic : {pattern.alltoallv(MiB), pattern.gatherv(MiB, ranks / 2)}) {
        Bytes largest = 0;
        for (const auto [from, to, size] : traffic.transfers()) {
          largest = std::max(largest, from == to ? 0 : size);
        }
        EXPECT_EQ(largest, ranks > 1 ? MiB : 0) << name << " on " << ranks;
      }
    }
  }
}

TEST(Generated, FollowTheSeed) {
  for (const char* name : {"lognormal", "zipf", "sparse", "moe"}) {
    EXPECT_EQ(generated(name, 9, MiB, 1), generated(name, 9, MiB, 1));
    EXPECT_NE(generated(name, 9, MiB, 1), generated(name, 9, MiB, 2));
  }
}

TEST(Generated, SparseOnesReachRankCountsThatDenseOnesRefuse) {
  EXPECT_EQ(Pattern("sparse:peers=3", 20'000, 1).alltoallv(KiB).transfers().size(), 60'000);
  expect_refusal([] { Pattern("uniform", 20'000, 1); }, "over the limit");
}

TEST(Generated, HaveOneSpellingAndNameWhatIsWrong) {
  EXPECT_EQ(Pattern("hotspot:rest=.50:hot=1", 4, 1).name(), "hotspot:hot=1:rest=0.5");
  EXPECT_EQ(Pattern("lognormal:sigma=1.20", 4, 1).name(), "lognormal");
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"hotspit", "did you mean 'hotspot'"},
           {"lognormal:sigam=1.5", "did you mean 'sigma'"},
           {"lognormal:sigma=-1", "from 0 to 3"},
           {"sparse:peers=4", "from 0 to 3"},
           {"grid:shape=3x2", "grid:shape=3x2 has 6 places for 4 ranks"},
           {"grid:shape=2x", "as in 4x2x2"},
           {"zipf:2", "NAME=VALUE"},
           {"uniform:a=1", "takes no parameters"},
           {"missing.csv", "cannot read"}}) {
    expect_refusal([&] { Pattern(refused.first, 4, 1); }, refused.second);
  }
}

TEST(Generated, AGridIsNumberedAsByMpiCartCreate) {
  const auto neighbours = [](const std::string& name, int ranks, Rank rank) {
    const Traffic traffic = Pattern{name, ranks, 1}.alltoallv(8);
    std::vector<Rank> peers;
    std::ranges::transform(traffic.sent_by(rank), std::back_inserter(peers), &Block::peer);
    return peers;
  };
  EXPECT_EQ(neighbours("grid", 12, 0), (std::vector{1, 2, 3, 9}));
  EXPECT_EQ(neighbours("grid:shape=3x4", 12, 0), (std::vector{1, 3, 4, 8}));
  EXPECT_EQ(neighbours("grid:shape=3x4:periodic=0:diagonals=1", 12, 0), (std::vector{1, 4, 5}));
  EXPECT_EQ(neighbours("grid:dimensions=1:radius=2", 7, 1), (std::vector{0, 2, 3, 6}));
  EXPECT_EQ(neighbours("grid", 2, 0), std::vector{1});
}

TEST(Counts, FollowTheCollectivesRow) {
  const Pattern file{File{"9,2,6\n4,0,0\n0,2,0\n"}.path, 3, 1};
  const auto counts = [&](Collective collective, Bytes size, Bytes element_size = 1) {
    return format_matrix({3, file.counts_for({collective, 3, 0, size, element_size})});
  };
  EXPECT_EQ(counts(Collective::scatterv, 6), "13,4,6\n0,0,0\n0,0,0\n");
  EXPECT_EQ(counts(Collective::allgatherv, 17), "17,0,0\n0,4,0\n0,0,2\n");
  EXPECT_EQ(counts(Collective::reduce_scatter, 13, 4), "16,0,0\n0,4,0\n0,0,8\n");
  EXPECT_EQ(counts(Collective::neighbor_alltoallv, 6), "0,2,6\n4,0,0\n0,2,0\n");
  EXPECT_EQ(counts(Collective::neighbor_allgatherv, 4), "0,4,4\n4,0,0\n0,2,0\n");
  EXPECT_EQ(counts(Collective::neighbor_alltoall, 5), "0,5,5\n5,0,0\n0,5,0\n");
}

TEST(Gatherv, KeepsTheImbalance) {
  EXPECT_EQ(format_matrix(Pattern("hotspot", 3, 1).gatherv(80, 0)), "80,0,0\n80,0,0\n10,0,0\n");
  const Pattern file{File{"0,0,0\n3,0,1\n2,0,0\n"}.path, 3, 1};
  EXPECT_EQ(format_matrix(file.gatherv(8, 0)), "0,0,0\n8,0,0\n4,0,0\n");
}

TEST(ByteMatrix, FoldsBySummingAndScales) {
  const File file{"1,2,4\n8,16,32\n64,128,256\n"};
  const Pattern pattern{file.path, 2, 1};
  EXPECT_EQ(pattern.name(), file.name);
  EXPECT_EQ(pattern.own_size(), 192);
  EXPECT_EQ(format_matrix(pattern.alltoallv(192)), "27,36\n192,256\n");
  EXPECT_EQ(format_matrix(pattern.alltoallv(64)), "9,12\n64,85\n");
  EXPECT_EQ(format_matrix(pattern.alltoallv(1)), "1,1\n1,1\n");
}

TEST(ByteMatrix, MayBeEmptyOrLocal) {
  EXPECT_EQ(matrix_of("0,0\n0,0\n", 2), "0,0\n0,0\n");
  EXPECT_EQ(matrix_of("1,2\n3,4\n", 1), "10\n");
}

TEST(ByteMatrix, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {
           "0;1000000;2\r\n30;0;5\r\n6;7;0",
           "\xEF\xBB\xBF"
           "0\t1e6\t2\r30\t0\t5\r6\t7\t0\r",
           "# bytes, by sender\n\n  0  1000000 2\n 30 0 5 # slow\n\n6 7 0\n",
           "Traffic of run 5\na,b,c\n0,1000000,2,\n30,0,5,\n6,7,0,\n,,,\n",
           "0.000000000000000000e+00 1.000000000000000000e+06 2.0e+00\n3.0e+01 0 5\n6 7 0\n",
           "[[      0 1000000       2]\n [     30       0       5]\n [      6       7       0]]\n",
           ",0,1,2\n0,0,1000000,2\n1,30,0,5\n2,6,7,0\n",
           "0,1,2\n0,1000000,2\n30,0,5\n6,7,0\n",
           "0,0,1000000,2\n1,30,0,5\n2,6,7,0\n",
           "from/to,0,1,2\nr0,0,1000000,2\nr1,30,0,5\nr2,6,7,0\n",
           "Bytes for sender receiver pairs\n0 1000000 2\n30 0 5\n6 7 0\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1e+06,2\n\"2\",30,0,5\n\"3\",6,7,0\n",
           "sep=;\n0,0;1000000,0;2,0\n30,0;0,0;5,0\n6,0;7,0;0,0\n",
       }) {
    EXPECT_EQ(matrix_of(text, 3), "0,1000000,2\n30,0,5\n6,7,0\n") << text;
  }
}

TEST(ByteMatrix, KeepsASquareWhoseEdgesHappenToCount) {
  EXPECT_EQ(matrix_of("0,1,2\n1,0,1\n2,1,0\n", 3), "0,1,2\n1,0,1\n2,1,0\n");
}

TEST(Files, AreRefusedWithLineAndCause) {
  const std::string market = "%%MatrixMarket matrix coordinate pattern general\n";
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: there are no rows"},
           {"0,5,2\n\n3,4\n6,7,8\n", ":3: this row has 2 cells"},
           {"0,5,2\n3,-4,5\n6,7,8\n", ":2: '-4' in column 2 is negative"},
           {"0,x,2\n3,4,5\n6,7,8\n", ":1: 'x' in column 2"},
           {"0,5,2\n3,,5\n6,7,8\n", ":2: '' in column 2"},
           {"0,5,2\n3,4.5,5\n6,7,8\n", ":2: 4.5 is not a whole number"},
           {"0;5;2\n3;4.000;5\n6;7;8\n", ":2: '4.000' in column 2 may have"},
           {"0,5,2\n3,1e300,5\n6,7,8\n", ":2: the cells add up to over the limit"},
           {"0,5,2\n3,4,5\n", ":2: the matrix has 2 rows and 3 columns"},
           {"#N/A,5,2\n3,4,5\n6,7,8\n", ":1: '#N/A' in column 1"},
           {"r0,r2,r1\n0,5,2\n3,4,5\n6,7,8\n", "out of order"},
           {"host,b,a,c\na,5,0,2\nb,0,3,5\nc,7,6,0\n", "out of order"},
           {"0,5\n3,4\n", ":2: the matrix has 2 rows, fewer than the 3 ranks"},
           {"a,0,5,5\nb,3,0,3\nTotal,3,5,8\n", ":3: this is a row of totals"},
           {"src,dst,bytes\n0,1,100\n1,2,200\n2,0,300\n", ":1: this is a list of messages"},
           {"Run 5\n,From rank,To rank,Size\n0,0,1,9\n1,1,2,9\n", ":2: this is a list of"},
           {std::string{"\xFF\xFE"
                        "0\0",
                        4},
            "UTF-16"},
           {market + "3 3 1\n4 1\n", ":3: the row must be a whole number from 1 to 3"},
           {market + "3 3 2\n1 2\n", "promises 2"},
           {market + "2 2 0\n", ":2: the matrix has 2 rows, fewer"},
           {"%%MatrixMarket matrix array real general\n", ":1: expected"}}) {
    expect_refusal([&] { matrix_of(refused.first, 3); }, refused.second);
  }
}

TEST(Files, PastTheSizeLimitAreNotRead) {
  const File file{""};
  ASSERT_EQ(truncate(file.path.c_str(), GiB), 0);
  expect_refusal([&] { Pattern(file.path, 2, 1); }, "over the size limit of 256M");
}

TEST(MatrixMarket, CountsEachNeededVectorEntryOnce) {
  EXPECT_EQ(matrix_of("%%MatrixMarket matrix coordinate real general\r\n% note\r\n4 4 5\r\n"
                      "3 1 1.5\r\n4 1 -2\r\n4 2 1\r\n4 3 1\r\n1 1 1\r\n",
                      2),
            "0,16\n0,0\n");
  EXPECT_EQ(matrix_of("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n3 1\n4 1\n", 2),
            "0,8\n16,0\n");
}

TEST(Arrivals, AreGenerated) {
  EXPECT_EQ(make_arrival("together", 2, 1).rows, (Rows{{0us, 0us}}));
  EXPECT_EQ(make_arrival("late", 3, 1).rows, (Rows{{0ms, 0ms, 1ms}}));
  EXPECT_EQ(make_arrival("late", 1, 1).rows, (Rows{{0ms}}));
  EXPECT_EQ(make_arrival("staircase:delay=4ms", 3, 1).rows, (Rows{{0ms, 2ms, 4ms}}));
  EXPECT_EQ(make_arrival("late:delay=2000:rank=1", 3, 1).name, "late:rank=1:delay=2ms");
  for (const std::vector<Time>& row : make_arrival("random:delay=50us", 5, 1).rows) {
    EXPECT_EQ(std::ranges::min(row), 0us);
    EXPECT_GT(std::ranges::max(row), 0us);
    EXPECT_LE(std::ranges::max(row), 50us);
  }
  expect_refusal([] { make_arrival("late:rank=3", 3, 1); }, "from 0 to 2");
  expect_refusal([] { make_arrival("late:delay=soon", 3, 1); }, "as in 250us");
}

TEST(Arrivals, FoldToTheLatestOfEachGroup) {
  for (const char* text : {
           "5,10,30,20\n7.5,0,1,2\n",
           "5;10;30;20\n7,5;0;1;2\n",
           ",0,1,2,3\n0,5,10,30,20\n1,7.5,0,1,2\n",
           "call,r0,r1,r2,r3\n1,5,10,30,20\n2,7.5,0,1,2\n",
       }) {
    EXPECT_EQ(make_arrival(File{text}.path, 2, 1).rows, (Rows{{0us, 20us}, {5500ns, 0us}})) << text;
  }
  expect_refusal([] { make_arrival(File{"0,1,2\n5,0,7\n"}.path, 3, 1); }, "labels or data");
  expect_refusal([] { make_arrival(File{"0,9\n"}.path, 3, 1); }, "fewer than the 3 ranks");
  expect_refusal([] { make_arrival(File{"0,1e9\n"}.path, 2, 1); }, "over the limit");
}

}  // namespace
}  // namespace collbench
