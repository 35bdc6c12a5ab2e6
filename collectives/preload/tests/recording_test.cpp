// Runs programs under mpirun with the preload, and reads what they leave.
#include <fmt/core.h>
#include <sched.h>

#include <fstream>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/tests/expected_calls.hpp"

namespace collbench::trace {
namespace {

// The MPI library may add warnings of its own.
auto own_lines_in(const std::string& output) {
  return std::ranges::count_if(split(output, '\n'), [](std::string_view line) {
    return line.find("collbench: ") != std::string_view::npos;
  });
}

class Recording : public testing::Test {
 protected:
  // Returns the output. A command is what follows `env` on each rank.
  std::string launch(const std::vector<std::pair<int, std::string>>& commands) {
    std::vector<std::string> parts;
    for (const auto& [ranks, command] : commands) {
      parts.push_back(fmt::format("-n {} env 'LD_PRELOAD={}' {}", ranks, PRELOAD, command));
    }
    const int status = shell(fmt::format("timeout 60 '{}' {}", MPIEXEC, join(parts, " : ")));
    const std::string output = read_file(path("output"), "the output", MiB);
    EXPECT_EQ(status, 0) << output;
    return output;
  }

  int shell(const std::string& command) {
    return std::system(
        fmt::format("cd '{}' && {} >output 2>&1 </dev/null", scratch_.path, command).c_str());
  }

  static std::string program(const std::string& name) {
    return fmt::format("'{}/{}' ", PROGRAMS, name);
  }
  std::string path(const std::string& name) const { return scratch_.path + "/" + name; }

  Trace record(int ranks, const std::string& command) {
    launch({{ranks, "COLLBENCH_TRACE=new/trace " + command}});
    return read_trace(path("new/trace"));
  }

  const std::string traced_ = program("traced_program");
  ScratchFolder scratch_;
};

TEST_F(Recording, HoldsEveryKindOfCallThoughOnlyOneRankHasTheSetting) {
  const std::string output =
      launch({{3, traced_ + "calls"}, {1, "COLLBENCH_TRACE=. " + traced_ + "calls"}});
  EXPECT_NE(output.find("the trace is in"), std::string::npos) << output;
  expect_trace_of_calls(read_trace(scratch_.path));
}

TEST_F(Recording, KeepsTheRequestsOfThreadsApart) {
  const Trace trace = record(2, "OMPI_MCA_mpi_yield_when_idle=1 " + traced_ + "threads");
  const MessageSet messages = messages_of(trace);
  EXPECT_EQ(messages.size(), 1200);
  for (int tag = 1; tag <= 3; ++tag) {
    EXPECT_EQ(messages.count({0, 1, tag, tag}), 200);
  }
  EXPECT_TRUE(trace.unmodelled.empty());
}

TEST_F(Recording, LeavesOutTheWaitForASharedCore) {
  const std::string pin = fmt::format("taskset -c {} ", sched_getcpu());
  const Trace trace = record(2, "OMPI_MCA_mpi_yield_when_idle=1 " + pin + traced_ + "work");
  ASSERT_FALSE(trace.warnings.empty());
  EXPECT_NE(trace.warnings[0].find("more ranks than cores"), std::string::npos);
  // By the wall clock it would be twice the CPU time that the rank itself read.
  for (const std::vector<Event>& events : trace.events) {
    const int used_us = std::ranges::find(events, Kind::send, &Event::kind)->tag;
    EXPECT_NEAR(to_us(events[0].gap), used_us, used_us / 4.0);
  }
}

TEST_F(Recording, HoldsWhatNeighboursSendEachOther) {
  const Trace trace = record(2, traced_ + "neighbors");
  std::string seen;
  for (const CollectiveCall& call : trace.collectives) {
    if (!call.operation.makes_communicator) {
      seen += fmt::format("{} {} {}, ", word_of(call.operation),
                          call.traffic ? call.traffic->at_sender(0, 1).size : call.bytes,
                          call.traffic ? call.traffic->at_sender(1, 0).size : call.bytes);
    }
  }
  EXPECT_EQ(seen,
            "neighbor_alltoallv 8 4, neighbor_allgather 24 24, neighbor_allgatherv 4 8, "
            "neighbor_alltoall 20 0, neighbor_alltoallw 2 0, reduce_scatter_block 28 28, ");
}

TEST_F(Recording, NeedsNoMoreMemoryForALongRun) {
  const Trace trace = record(1, traced_ + "long");
  EXPECT_EQ(trace.events[0].size(), 300'001);
  EXPECT_TRUE(trace.warnings.empty());
}

TEST_F(Recording, SeesFortran) {
  if (shell(fmt::format("mpifort '{}/traced_program.f90' -o fortran", TEST_FOLDER)) != 0) {
    GTEST_SKIP() << "mpifort does not work here";
  }
  const Trace trace = record(2, "./fortran");
  EXPECT_EQ(messages_of(trace),
            (MessageSet{{0, 1, 40, 40}, {1, 0, 40, 40}, {0, 1, 12, 12}, {1, 0, 12, 12}}));
  ASSERT_EQ(trace.collectives.size(), 1);
  EXPECT_EQ(trace.collectives[0].bytes, 40);
  EXPECT_EQ(unmodelled_counts(trace)["MPI_Ibarrier"], 2);
  for (const std::string& warning : trace.warnings) {
    EXPECT_NE(warning.find("more ranks than cores"), std::string::npos) << warning;
  }
}

TEST_F(Recording, OfConjugateGradientsWhileCollbenchServesItsAllreduces) {
  const std::string settings =
      "COLLBENCH_TRACE=. COLLBENCH_FORCE=allreduce=ring COLLBENCH_REPORT=1 ";
  const std::string output = launch(
      {{3, settings + program("collbench-example-cg") + "--width 50 --rows 4 --iterations 20"}});
  EXPECT_NE(output.find("allreduce: 132 handled"), std::string::npos) << output;
  const Trace trace = read_trace(scratch_.path);
  // One product for each iteration, and one for the check.
  EXPECT_EQ(messages_of(trace).count({1, 2, 0, 400}), 21);
  EXPECT_EQ(trace.collectives.size(), 44);
  EXPECT_TRUE(trace.unmodelled.empty());
}

TEST_F(Recording, OfTheWavefront) {
  const Trace trace = record(
      4, program("collbench-example-wavefront") + "--nx 3 --ny 5 --nz 7 --block 4 --iterations 1");
  const MessageSet messages = messages_of(trace);
  EXPECT_EQ(messages.size(), 32);
  EXPECT_EQ(messages.count({0, 2, 0, 4 * 5 * 8}), 2);
  EXPECT_EQ(messages.count({3, 2, 1, 3 * 3 * 8}), 2);
}

TEST_F(Recording, LeavesAnEarlierTraceAloneAndLetsTheProgramRun) {
  std::ofstream{path("rank-7.trace")} << "earlier";
  const std::string output = launch({{2, "COLLBENCH_TRACE=. " + traced_}});
  EXPECT_NE(output.find("holds a trace already"), std::string::npos) << output;
  EXPECT_EQ(own_lines_in(output), 1) << output;
  EXPECT_EQ(read_file(path("rank-7.trace"), "", KiB), "earlier");
  EXPECT_FALSE(std::filesystem::exists(path("rank-0.trace")));
}

TEST_F(Recording, SaysSoWhenAWriteFailsAndLetsTheProgramRun) {
  // UCX's shared-memory files would be over the limit.
  const std::string limited =
      "UCX_TLS=self sh -c 'trap \"\" XFSZ; ulimit -f 8192; exec \"$0\" long' ";
  const std::string output = launch({{1, "COLLBENCH_TRACE=. " + limited + traced_}});
  EXPECT_NE(output.find("the trace is incomplete: cannot write"), std::string::npos) << output;
  EXPECT_THROW(read_trace(scratch_.path), InputError);
}

TEST_F(Recording, NamesAFolderThatCannotBeMade) {
  const std::string output = launch({{2, "COLLBENCH_TRACE=output/below " + traced_}});
  EXPECT_NE(output.find("cannot create the folder"), std::string::npos) << output;
  EXPECT_EQ(own_lines_in(output), 1) << output;
}

}  // namespace
}  // namespace collbench::trace
