#include "harness/last_words.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

#include "collectives/runtime/clock.hpp"

namespace collbench {
namespace {

// Far longer than the others need to notice a failure when they are not stuck.
constexpr unsigned patience_seconds = 5;

// The handler may only write what is ready, and only while nobody changes it.
std::atomic<bool> are_ready = false;
int result_file = -1;
std::string last_row;
std::string last_message;
std::string ultimatum_message;

void put(int descriptor, const std::string& text) {
  std::ignore = write(descriptor, text.data(), text.size());
}

// When a rank exits with a failure, the launcher sends the others SIGTERM.
void speak_and_exit(int signal) {
  if (signal == SIGALRM) {
    put(STDERR_FILENO, ultimatum_message);
  }
  if (are_ready.exchange(false)) {
    put(result_file, last_row);
    put(STDERR_FILENO, last_message);
  }
  _exit(1);
}

}  // namespace

void leave_last_words(int descriptor, const std::string& row, const std::string& message) {
  // Simulated ranks share one process.
  if (time_is_simulated()) {
    return;
  }
  are_ready = false;
  result_file = descriptor;
  last_row = row;
  last_message = "collbench: " + message + "\n";
  are_ready = true;
  std::signal(SIGTERM, speak_and_exit);
}

void withdraw_last_words() {
  are_ready = false;
}

Ultimatum::Ultimatum(const std::string& why) {
  if (!time_is_simulated()) {
    ultimatum_message = "collbench: " + why + "; the other ranks are stuck\n";
    std::signal(SIGALRM, speak_and_exit);
    alarm(patience_seconds);
  }
}

Ultimatum::~Ultimatum() {
  alarm(0);
}

}  // namespace collbench
