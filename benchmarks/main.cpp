#include <fmt/core.h>

#include <cstdio>
#include <optional>

#include "benchmarks/commands/commands.hpp"
#include "benchmarks/commands/session.hpp"
#include "collectives/schedule/errors.hpp"

int main(int argc, char** argv) {
  using namespace collbench;
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  // MPI starts before parsing, so that bad usage gets one message and not one a rank.
  std::optional<Session> session;
  if (needs_mpi(arguments)) {
    session.emplace();
  }
  try {
    const Command command = parse_command_line(arguments, share_config);
    refuse_lone_rank(command);
    return std::visit([](const auto& options) { return execute(options); }, command);
  } catch (const InputError& error) {
    if (is_speaker()) {
      fmt::print(stderr, "collbench: {}\n", error.what());
    }
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "collbench: {}\n", error.what());
    if (session) {
      session->abort();
    }
    return 1;
  }
}
