#include "harness/results/launch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <ctime>

#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/hardware.hpp"

namespace collbench {
namespace {

// Those that choose algorithms and transports. The launcher's own include addresses and keys.
std::map<std::string, std::string> mpi_settings() {
  std::map<std::string, std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    for (const char* prefix : {"OMPI_MCA_coll", "OMPI_MCA_btl", "OMPI_MCA_pml", "OMPI_MCA_mtl",
                               "OMPI_MCA_op=", "OMPI_MCA_mpi_", "UCX_", "FI_", "MPIR_CVAR_"}) {
      if (setting.starts_with(prefix)) {
        settings[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
      }
    }
  }
  return settings;
}

std::vector<std::string> gather_lines(const Communicator& ranks, const std::string& line) {
  std::vector<std::string> lines = split(ranks.allgatherv(line + "\n"), '\n');
  lines.pop_back();
  return lines;
}

}  // namespace

std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`*?[]{}()<>|&;#~!^") == std::string::npos) {
    return word;
  }
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

Launch describe_launch(const std::vector<std::string>& arguments) {
  Launch launch{.command = "collbench", .cpu_model = cpu_model()};
  for (const std::string& argument : arguments) {
    launch.command += " " + shell_word(argument);
  }
  const auto moment = std::chrono::system_clock::now();
  const std::time_t seconds = std::chrono::system_clock::to_time_t(moment);
  char stamp[32] = "";
  std::strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&seconds));
  launch.started = stamp;
  // The letter keeps a spreadsheet from reading it as a number.
  launch.id = fmt::format("L{:012x}", scramble(moment.time_since_epoch().count()) >> 16);
  return launch;
}

Launch describe_launch(const Communicator& ranks, const std::vector<std::string>& arguments) {
  Launch launch = describe_launch(arguments);
  launch.mpi_settings = mpi_settings();
  launch.oversubscribed = is_oversubscribed();
  int length = 0;
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  PMPI_Get_library_version(version, &length);
  launch.mpi_version = split(version, '\n').front();
  char host[MPI_MAX_PROCESSOR_NAME] = "";
  PMPI_Get_processor_name(host, &length);
  launch.hosts = gather_lines(ranks, host);
  launch.binding = gather_lines(ranks, allowed_cores());
  return launch;
}

std::vector<std::string> distinct_hosts(const std::vector<Rank>& ranks,
                                        const std::vector<std::string>& hosts) {
  std::vector<std::string> names;
  for (const Rank rank : ranks) {
    if (std::ranges::find(names, hosts[rank]) == names.end()) {
      names.push_back(hosts[rank]);
    }
  }
  return names;
}

}  // namespace collbench
