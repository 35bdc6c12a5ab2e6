#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/exec/refusal.hpp"
#include "benchmarks/tune/ompi_launch.hpp"
#include "collectives/base/errors.hpp"

namespace {

// Throws if anything that was printed is lost.
void flush_standard_output() {
  const bool flushed = std::fflush(stdout) == 0;
  if (std::ferror(stdout) != 0) {
    throw collbench::OutputError(
        fmt::format("cannot write the standard output: {}",
                    flushed ? "some of it is lost" : std::strerror(errno)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace collbench;
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  // A limit on file size is then reported like a full disk. Another program would inherit this.
  if (!is_exec(arguments)) {
    std::signal(SIGXFSZ, SIG_IGN);
  }
  // MPI starts before parsing, so that bad usage gets one message and not one a rank.
  std::optional<Session> session;
  // Setting up the flags of all the others would delay each rank of the program by milliseconds.
  const std::vector<Subcommand> subcommands =
      is_exec(arguments) ? std::vector{exec_subcommand()} : all_subcommands(arguments);
  if (!is_exec(arguments) && needs_mpi(arguments, subcommands)) {
    launch_as_ompi_rules_need(arguments);
    session.emplace(/*is_watched=*/!arguments.empty() && arguments[0] == "check");
  }
  try {
    const auto [chosen, text] = parse_command_line(arguments, subcommands, share_config);
    const int status = chosen != nullptr ? chosen->execute() : print_once(text);
    if (is_output_rank()) {
      flush_standard_output();
    }
    return status;
  } catch (const InputError& error) {
    if (is_exec(arguments)) {
      return refuse_launch(error.what());
    }
    if (is_output_rank()) {
      fmt::print(stderr, "collbench: {}\n", error.what());
    }
    return dynamic_cast<const OutputError*>(&error) != nullptr ? 1 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "collbench: {}\n", error.what());
    if (session) {
      session->abort();
    }
    return 1;
  }
}
