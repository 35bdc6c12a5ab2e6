#pragma once

#include <utility>

#include "collectives/engine/call_counts.hpp"
#include "collectives/preload/fortran_argument.hpp"
#include "collectives/preload/lifetime.hpp"
#include "collectives/preload/next_function.hpp"
#include "collectives/preload/profiling.hpp"
#include "collectives/trace/record/recorder.hpp"

// The path of a call through a wrapper: to the recorder and the profiler if they are on, to the
// engine if it is active, and unless that serves it, to the next library under the same name, with
// the same arguments.
namespace collbench::preload {

// The Fortran call that this thread is passing on. A profiler's Fortran wrapper usually calls the C
// function, which is ours again, and the call must not be served or recorded twice.
struct ForwardedCall {
  const char* name = nullptr;
  // Tells it from a call of the same function by an attribute callback.
  MPI_Comm callback_owner{};
};
[[gnu::tls_model("initial-exec"),
  gnu::visibility("hidden")]] inline constinit thread_local ForwardedCall forwarded_call;

template <class Handler>
[[gnu::always_inline]] inline bool was_handled(const char* name, auto&&... arguments) {
  return forwarded_call.name == name &&
         forwarded_call.callback_owner == Handler::callback_owner(arguments...);
}

// The name is no template argument from here on, so that rows with the same handler share the code.
template <class Handler>
int handle(const char* name, const auto& pass_on, auto&&... arguments) {
  if (was_handled<Handler>(name, arguments...)) {
    return pass_on();
  }
  const auto run = [&] {
    if constexpr (requires { Handler::run_and_time(pass_on, arguments...); }) {
      if (is_active && calls_are_timed.load(std::memory_order_relaxed)) {
        return Handler::run_and_time(pass_on, arguments...);
      }
    }
    return Handler::involves_engine && is_active ? Handler::run(pass_on, arguments...) : pass_on();
  };
  const auto profiled = [&] {
    const FreedHandle freed{Handler::frees_communicator ? Handler::callback_owner(arguments...)
                                                        : MPI_COMM_NULL};
    return run_profiled(run, [&](Time entered) { Handler::profile(entered, arguments...); });
  };
  return trace::recorder != nullptr ? Handler::record({name, profiled}, arguments...) : profiled();
}

// Out of line, so that an unobserved call's arguments can stay in registers.
template <class Handler, class... Parameters>
[[gnu::noinline]] int observe_from_c(std::type_identity_t<Parameters>... arguments,
                                     const char* name, int (*next)(Parameters...)) {
  return handle<Handler>(
      name, [&] { return next(arguments...); }, arguments...);
}

template <FunctionName name, class Handler, class... Parameters>
[[gnu::always_inline]] inline int enter_from_c(Parameters... arguments) {
  using Next = NextFunction<name, int, Parameters...>;
  if (is_observed) [[unlikely]] {
    return observe_from_c<Handler, Parameters...>(arguments..., name.text, Next::get());
  }
  if constexpr (Handler::involves_engine) {
    if (is_active && !was_handled<Handler>(name.text, arguments...)) {
      return Handler::run([&] { return Next::get()(arguments...); }, arguments...);
    }
  }
  return Next::get()(arguments...);
}

// A function's mpif.h and mpi_f08 forms have the same parameters: an address for each of C's, the
// error code, and the length of each string.
template <class Handler, class... Lengths>
struct FortranEntry {
  template <FunctionName name, FunctionName symbol, class... Addresses>
  [[gnu::always_inline]] static void enter(MPI_Fint* error, Lengths... lengths,
                                           Addresses... addresses) {
    const auto next = NextFunction<symbol, void, Addresses..., MPI_Fint*, Lengths...>::get();
    if (is_observed || (Handler::involves_engine && is_active)) {
      intercept<Addresses...>(addresses..., error, lengths..., name.text, next);
    } else {
      next(addresses..., error, lengths...);
    }
  }

  template <class... Addresses>
  [[gnu::noinline]] static void intercept(std::type_identity_t<Addresses>... addresses,
                                          MPI_Fint* error, Lengths... lengths, const char* name,
                                          auto next) {
    const auto pass_on = [&] {
      const MPI_Comm owner = Handler::callback_owner(FortranArgument{addresses}...);
      const ForwardedCall outer = std::exchange(forwarded_call, {name, owner});
      MPI_Fint code = MPI_SUCCESS;
      next(addresses..., &code, lengths...);
      forwarded_call = outer;
      return code;
    };
    set_fortran_error(error, handle<Handler>(name, pass_on, FortranArgument{addresses}...));
  }
};

}  // namespace collbench::preload
