// `collbench exec`: sets the preload up for one rank, and becomes the program.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/exec/program_checks.hpp"
#include "collectives/base/json_field.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/profile/profile.hpp"
#include "collectives/runtime/mpi/launcher.hpp"
#include "harness/results/output_file.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

namespace fs = std::filesystem;

struct ExecOptions {
  std::string tuning;
  std::string platform;
  std::string profile;
  std::string trace;
  bool report = false;
  Arguments command;
};

Flags exec_flags(ExecOptions& options) {
  return {{"--tuning", &options.tuning, "Follow this file from `tune`", {.not_empty = true}},
          {"--platform",
           &options.platform,
           "Take the speeds from this file from `calibrate`, and measure none",
           {.not_empty = true, .excludes = {"--tuning"}}},
          {"--profile",
           &options.profile,
           "Write where the time goes to this file, for `tune --profile`",
           {.not_empty = true}},
          {"--trace",
           &options.trace,
           "Record every call in this folder, for `predict --trace`",
           {.not_empty = true}},
          {"--report", &options.report, "Print what became of the calls"}};
}

std::string put_first(const std::string& item, const std::string& list) {
  return list.empty() ? item : item + ":" + list;
}

void add_preload() {
  const fs::path preload = own_library("libcollbench_preload.so");
  if (access(preload.c_str(), R_OK) != 0) {
    throw InputError(
        fmt::format("{} is missing: make it with `cmake --build BUILD --target collbench_preload`",
                    preload.string()));
  }
  if (preload.string().find(':') != std::string::npos) {
    throw InputError(
        fmt::format("the loader cannot preload {}, whose path has a colon", preload.string()));
  }
  // LD_PRELOAD is split at spaces too, but the search path is not.
  const bool has_space = preload.string().find(' ') != std::string::npos;
  if (has_space) {
    set_variable("LD_LIBRARY_PATH", put_first(preload.parent_path(), variable("LD_LIBRARY_PATH")));
  }
  // Ours comes first, so that another PMPI tool sees the calls that are passed on.
  set_variable("LD_PRELOAD",
               put_first(has_space ? preload.filename() : preload, variable("LD_PRELOAD")));
}

// Whether the rules suit this job shows only once MPI runs.
void check_tuning_file(const std::string& path) {
  const std::string text = read_file(path, "the tuning file", 64 * MiB);
  try {
    if (const auto file = parse_json(text, FieldNaming::prefixed); !file.contains("rules")) {
      throw InputError("not a tuning file");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

void check_profile_file(const std::string& path) {
  check_outputs({path}, /*may_exist=*/true);
  if (!has_content(path)) {
    return;
  }
  std::string head(256, '\0');
  std::ifstream{path}.read(head.data(), std::ssize(head));
  if (head.find(profile_format_name) == std::string::npos) {
    throw InputError(fmt::format("{} exists and is not a profile; name another file", path));
  }
}

void check_files(const ExecOptions& options) {
  if (!options.tuning.empty()) {
    check_tuning_file(options.tuning);
  }
  if (!options.platform.empty()) {
    read_platform(options.platform);
  }
  // The folder need not exist on other nodes.
  if (!options.profile.empty() && launcher_rank() == 0) {
    check_profile_file(options.profile);
  }
}

void export_settings(const ExecOptions& options) {
  for (const auto& [name, path] : {std::pair{"COLLBENCH_TUNING", options.tuning},
                                   {"COLLBENCH_PLATFORM", options.platform},
                                   {"COLLBENCH_PROFILE", options.profile},
                                   {"COLLBENCH_TRACE", options.trace}}) {
    if (!path.empty()) {
      // A script may change its folder before MPI starts.
      set_variable(name, fs::absolute(path));
    }
  }
  if (options.report) {
    set_variable("COLLBENCH_REPORT", "1");
  }
  // A recording shows the program as it runs without us.
  if (options.tuning.empty() && options.profile.empty() && options.trace.empty()) {
    set_variable("COLLBENCH_AUTO", "1");
  }
}

[[noreturn]] int exec_program(ExecOptions& options) {
  if (options.command.empty()) {
    throw InputError("no program was given: end the command with, for example, -- ./app");
  }
  const std::string program = find_preloadable_program(options.command[0]);
  check_files(options);
  export_settings(options);
  add_preload();
  std::vector<char*> words;
  for (std::string& word : options.command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  throw InputError(
      fmt::format("cannot start {}: {}", program,
                  errno == ENOENT ? "its interpreter or loader is missing" : std::strerror(errno)));
}

}  // namespace

Subcommand exec_subcommand() {
  const auto options = std::make_shared<ExecOptions>();
  return {.name = "exec",
          .summary = "Run an MPI program with faster collectives, or profile it",
          .flags = exec_flags(*options),
          .execute = [options] { return exec_program(*options); },
          .inner_command = &options->command,
          .example = "--profile app.json -- ./app"};
}

}  // namespace collbench
