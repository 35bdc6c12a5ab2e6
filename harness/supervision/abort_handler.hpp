#pragma once

#include <functional>
#include <future>
#include <string>

// A rank that is stuck inside a collective cannot be reached through MPI. Then the launch has to
// end, and these make it end with a `failed` row and exit status 1.
namespace collbench {

enum class Ending {
  // No call has finished for too long.
  hung,
  // A rank failed, or the launch is being killed: the case may not be to blame.
  cut_off,
};

// What this rank does first, on another thread, should the launch end before the next call of this
// or of clear_abort_handler.
void set_abort_handler(std::function<void(Ending)> handler);
void clear_abort_handler();

// From any thread. `why` is printed unless it is empty. The launcher then ends the other ranks.
[[noreturn]] void end_launch(Ending ending, const std::string& why);

// Ends the launch, printing why, unless it is destroyed within some seconds.
class AbortTimer {
 public:
  explicit AbortTimer(const std::string& why);
  AbortTimer(const AbortTimer&) = delete;
  AbortTimer& operator=(const AbortTimer&) = delete;
  ~AbortTimer() { met_.set_value(); }

 private:
  std::promise<void> met_;
  std::future<void> countdown_;
};

}  // namespace collbench
