#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace collbench {

using ProgramCall = std::vector<std::string>;

// Throws std::system_error, naming `action`, if a system call returned a negative result.
int checked(long result, const std::string& action);

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  ~Descriptor() { close(); }

  int number() const { return number_; }
  void close();

 private:
  int number_;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
// Closed in any program that is started.
Pipe open_pipe();
Descriptor open_for_reading(const std::string& path);
void write_file(const std::string& path, const std::string& text, mode_t mode = 0644);

// Empty if it is not set.
std::string variable(const char* name);
void set_variable(const std::string& name, const std::string& value);

std::string own_program();
// The path of one of our libraries. The build tree and an installation both have lib/ beside bin/.
std::string own_library(const std::string& name);
// Where a shell would find it, or in the system folders that a user's PATH lacks. Empty if nowhere.
std::string find_program(const std::string& name);

// Runs `body` in a child that is killed when this process ends, however it ends. An exception
// there is printed and becomes the status 2.
pid_t start_child(const std::function<int()>& body);
// Replaces this process with the program.
int become(const ProgramCall& command);
// As a shell gives it: 128 plus the signal, if one ended the child.
int exit_status(int wait_status);
int wait_for(pid_t child);

// From now on SIGTERM and SIGUSR1 do not end this process or the children that it forks. Each
// notes them, and passes them on to the child that it last named here.
void catch_stop_signals();
pid_t pass_stop_signals_to(pid_t child);
bool was_told_to_stop();

// Runs a tool on `input` and returns what it printed. Throws that instead if the tool fails.
std::string run_tool(const ProgramCall& command, const std::string& input = "");

}  // namespace collbench
