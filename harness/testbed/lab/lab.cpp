#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "collectives/base/errors.hpp"
#include "harness/testbed/cluster_file.hpp"
#include "harness/testbed/lab/mpirun.hpp"
#include "harness/testbed/lab/namespaces.hpp"
#include "harness/testbed/lab/network.hpp"
#include "harness/testbed/launch.hpp"

namespace collbench {
namespace {

// About what one core moves through TCP and the bridge, summed over all flows.
constexpr double mbit_per_core = 1000;

void require_tools() {
  for (const auto& [tool, package] : {std::pair{"ip", "iproute2"},
                                      {"tc", "iproute2"},
                                      {"nsenter", "util-linux"},
                                      {"mpirun", "Open MPI or MPICH"}}) {
    if (find_program(tool).empty()) {
      throw InputError(fmt::format("the lab needs {}, which comes with {}", tool, package));
    }
  }
  find_launcher();
}

ProgramCall program_for(const ProgramCall& words) {
  ProgramCall program = words;
  if (is_subcommand(words[0])) {
    program.insert(program.begin(), own_program());
  } else if (find_program(words[0]).empty()) {
    throw InputError(fmt::format(
        "'{}' is not run, calibrate, check, tune, exec or a program that can be started",
        words[0]));
  }
  return program;
}

void refuse_too_large(const Cluster& cluster) {
  if (cluster.nodes() > max_lab_nodes || cluster.ranks > max_lab_ranks) {
    throw InputError(fmt::format(
        "{} ranks on {} nodes are over the lab's limit of {} on {}; `collbench sim` takes more",
        cluster.ranks, cluster.nodes(), max_lab_ranks, max_lab_nodes));
  }
}

struct Outcome {
  int status = 0;
  Rate peak_traffic;
  // Why some of the ranks' standard output could not be written, as errno has it.
  int output_error = 0;
};

// mpirun does not tell when it cannot write the ranks' output, so that passes through here.
// False if none came within the time.
bool relay_output(const Descriptor& from_mpirun, int wait_ms, Outcome& outcome) {
  pollfd source{.fd = from_mpirun.number(), .events = POLLIN};
  if (poll(&source, 1, wait_ms) <= 0) {
    return false;
  }
  char text[4 * KiB];
  const std::size_t size = checked(read(source.fd, text, sizeof text), "read the ranks' output");
  if (std::fwrite(text, 1, size, stdout) != size || std::fflush(stdout) != 0) {
    outcome.output_error = errno;
  }
  return true;
}

// As the first process of its namespace, this one also reaps the daemons that mpirun lets go.
Outcome run_and_watch(const ProgramCall& command) {
  // The writing end stays open here, so the pipe never reads as ended.
  const Pipe output = open_pipe();
  const pid_t mpirun = pass_stop_signals_to(start_child([&] {
    dup2(output.writer.number(), STDOUT_FILENO);
    return become(command);
  }));
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval{100};
  Outcome outcome;
  Bytes sent = 0;
  Clock::time_point since = Clock::now();
  while (true) {
    int wait_status = 0;
    const pid_t ended = checked(waitpid(-1, &wait_status, WNOHANG), "wait for mpirun");
    if (ended == mpirun) {
      outcome.status = exit_status(wait_status);
      while (relay_output(output.reader, 0, outcome)) {
      }
      return outcome;
    }
    if (ended == 0) {
      relay_output(output.reader, interval.count(), outcome);
    }
    if (Clock::now() - since >= interval) {
      const Bytes sent_before = std::exchange(sent, read_switch_counters().sent);
      const Clock::time_point before = std::exchange(since, Clock::now());
      outcome.peak_traffic =
          std::max(outcome.peak_traffic, Rate::of(sent - sent_before, since - before));
    }
  }
}

void report(const Cluster& cluster, const Outcome& outcome) {
  fmt::print(stderr, "switch drops: {}\n", read_switch_counters().dropped_packets);
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int cores = std::max(1, CPU_COUNT(&allowed));
  const double asked_mbit =
      std::max(outcome.peak_traffic.mbit(), std::ranges::max(cluster.link_mbit));
  if (asked_mbit > 0.8 * mbit_per_core * cores) {
    fmt::print(stderr,
               "warning: traffic or a link reached {:.0f} Mbit/s, and {} cores carry about {:.0f}: "
               "the CPU, not the links, may have set some times\n",
               asked_mbit, cores, mbit_per_core * cores);
  }
  if (outcome.status > 128) {
    fmt::print(stderr, "collbench: the program ended with status {}, as after signal {}\n",
               outcome.status, outcome.status - 128);
  }
}

int run_on(const Cluster& cluster, const ProgramCall& program) {
  return run_isolated([&] {
    explain_refusal([&] { build_network(cluster); });
    const ProgramCall mpirun = prepare_mpirun(cluster, program);
    if (was_told_to_stop()) {
      return 1;
    }
    const Outcome outcome = run_and_watch(mpirun);
    if (outcome.status != 2) {
      report(cluster, outcome);
    }
    if (outcome.output_error != 0) {
      fmt::print(stderr, "collbench: cannot write the standard output: {}\n",
                 std::strerror(outcome.output_error));
      return outcome.status == 0 || outcome.status == stopped_early ? outcome.status + 1
                                                                    : outcome.status;
    }
    return outcome.status;
  });
}

}  // namespace

int run_lab(const TestbedOptions& options) {
  const std::vector<TestbedLaunch> launches =
      plan_launches(options, lab_source, load_cluster(options.cluster));
  for (const TestbedLaunch& launch : launches) {
    refuse_too_large(launch.described);
  }
  const ProgramCall program = program_for(options.command);
  require_tools();
  return run_launches(launches, options.command[0], [&](const TestbedLaunch& launch) {
    return run_on(launch.cluster(), program);
  });
}

}  // namespace collbench
