#include "harness/testbed/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "collectives/base/text.hpp"
#include "collectives/base/units.hpp"

namespace collbench {
namespace {

std::atomic<pid_t> signal_heir = 0;
std::atomic<int> caught_signal = 0;

void pass_signal_on(int signal) {
  const int interrupted_error = errno;
  caught_signal = signal;
  if (const pid_t heir = signal_heir; heir > 0) {
    kill(heir, signal);
  }
  errno = interrupted_error;
}

void write_all(const Descriptor& file, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    text.remove_prefix(checked(write(file.number(), text.data(), text.size()), "write " + name));
  }
}

bool is_program(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

int checked(long result, const std::string& action) {
  if (result < 0) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot " + action);
  }
  return static_cast<int>(result);
}

void Descriptor::close() {
  if (number_ >= 0) {
    ::close(std::exchange(number_, -1));
  }
}

Pipe open_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "make a pipe");
  return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

Descriptor open_for_reading(const std::string& path) {
  return Descriptor{checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path)};
}

void write_file(const std::string& path, const std::string& text, mode_t mode) {
  const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
  write_all(Descriptor{checked(open(path.c_str(), flags, mode), "write " + path)}, text, path);
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_variable(const std::string& name, const std::string& value) {
  checked(setenv(name.c_str(), value.c_str(), 1), "set " + name);
}

std::string own_program() {
  std::string path(PATH_MAX, '\0');
  path.resize(checked(readlink("/proc/self/exe", path.data(), path.size()), "find this program"));
  return path;
}

std::string own_library(const std::string& name) {
  return std::filesystem::path{own_program()}.parent_path().parent_path() / "lib" / name;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_program(name) ? name : "";
  }
  for (const std::string& folder : split(variable("PATH") + ":/usr/sbin:/sbin", ':')) {
    if (std::string path = folder + "/" + name; is_program(path)) {
      return path;
    }
  }
  return "";
}

pid_t start_child(const std::function<int()>& body) {
  // Tells the child whether this process ended before the child could ask to die with it.
  // getppid() would not: it is always 0 for the first process of a PID namespace.
  Pipe lifeline = open_pipe();
  std::fflush(nullptr);
  const pid_t child = checked(fork(), "start a process");
  if (child > 0) {
    lifeline.writer.close();
    char none = 0;
    checked(read(lifeline.reader.number(), &none, 1), "wait for a process to start");
    return child;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal_heir = 0;
  lifeline.reader.close();
  pollfd parent{.fd = lifeline.writer.number()};
  const bool orphaned = poll(&parent, 1, 0) > 0;
  lifeline.writer.close();
  int status = 2;
  try {
    status = orphaned ? status : body();
  } catch (const std::exception& error) {
    fmt::print(stderr, "collbench: {}\n", error.what());
  }
  std::fflush(nullptr);
  _exit(status);
}

int become(const ProgramCall& command) {
  std::vector<char*> words;
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  return checked(execv(find_program(command[0]).c_str(), words.data()), "start " + command[0]);
}

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int wait_for(pid_t child) {
  int wait_status = 0;
  checked(TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)), "wait for a process");
  // Its number may now go to another process.
  signal_heir.compare_exchange_strong(child, 0);
  return exit_status(wait_status);
}

void catch_stop_signals() {
  std::signal(SIGTERM, pass_signal_on);
  std::signal(SIGUSR1, pass_signal_on);
}

pid_t pass_stop_signals_to(pid_t child) {
  signal_heir = child;
  return child;
}

bool was_told_to_stop() {
  return caught_signal != 0;
}

std::string run_tool(const ProgramCall& command, const std::string& input) {
  // Files in memory, unlike pipes, never fill up and stall either side.
  const Descriptor given{checked(memfd_create("input", MFD_CLOEXEC), "make a file")};
  const Descriptor printed{checked(memfd_create("output", MFD_CLOEXEC), "make a file")};
  write_all(given, input, "to " + command[0]);
  lseek(given.number(), 0, SEEK_SET);
  const int status = wait_for(start_child([&] {
    dup2(given.number(), STDIN_FILENO);
    dup2(printed.number(), STDOUT_FILENO);
    dup2(printed.number(), STDERR_FILENO);
    return become(command);
  }));
  std::string output(4 * KiB, '\0');
  output.resize(checked(pread(printed.number(), output.data(), output.size(), 0), "read a file"));
  if (status != 0) {
    throw std::runtime_error(
        fmt::format("{} failed: {}", command[0], join(split(trim(output), '\n'), " ")));
  }
  return output;
}

}  // namespace collbench
