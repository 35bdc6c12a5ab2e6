#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

// Calls the next definition of a function that the preload replaces: that of a profiler which was
// loaded after us, or else the MPI library's.
namespace collbench::preload {

// A string as a template argument.
template <std::size_t size>
struct [[gnu::visibility("hidden")]] FunctionName {
  constexpr FunctionName(const char(&name)[size]) {
    std::copy_n(name, size, text);
  }
  char text[size];
};

// Ends the process if there is none, as the dynamic linker would.
void* find_next_definition(const char* name);

// The paths of two loaded libraries that each define the function for themselves, or nothing.
std::vector<std::string> rival_definitions(const char* name);

// The pointer starts at a function that looks up the real one, so later calls test nothing.
template <FunctionName name, class Result, class... Parameters>
class [[gnu::visibility("hidden")]] NextFunction {
 public:
  using Function = Result (*)(Parameters...);

  [[gnu::always_inline]] static Function get() {
    return address.load(std::memory_order_relaxed);
  }

 private:
  [[gnu::cold]] static Result look_up_and_call(Parameters... arguments) {
    address.store(reinterpret_cast<Function>(find_next_definition(name.text)),
                  std::memory_order_relaxed);
    return get()(arguments...);
  }

  static inline constinit std::atomic<Function> address{look_up_and_call};
};

// For a C function. The arguments must have exactly its parameters' types.
template <FunctionName name, class... Parameters>
[[gnu::always_inline]] inline int call_next(Parameters... arguments) {
  return NextFunction<name, int, Parameters...>::get()(arguments...);
}

}  // namespace collbench::preload
