#pragma once

#include <utility>

#include "collectives/preload/fortran_argument.hpp"
#include "collectives/preload/lifetime.hpp"
#include "collectives/preload/next_function.hpp"
#include "collectives/trace/record/recorder.hpp"

// The path of a call through a wrapper: to the recorder if there is one, to the engine if it is
// active, and unless that serves it, to the next library under the same name, with the same
// arguments.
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

template <FunctionName name, class Handler>
[[gnu::always_inline]] inline bool was_handled(auto&&... arguments) {
  return forwarded_call.name == name.text &&
         forwarded_call.callback_owner == Handler::callback_owner(arguments...);
}

template <class Handler>
[[gnu::always_inline]] inline bool needs_engine() {
  return Handler::involves_engine && is_active;
}

template <FunctionName name, class Handler>
int handle(const auto& pass_on, auto&&... arguments) {
  if (was_handled<name, Handler>(arguments...)) {
    return pass_on();
  }
  const auto make = [&] {
    if constexpr (Handler::involves_engine) {
      return is_active ? Handler::run(pass_on, arguments...) : pass_on();
    } else {
      return pass_on();
    }
  };
  return trace::recorder != nullptr ? Handler::record({name.text, make}, arguments...) : make();
}

// Out of line, so that an untraced call's arguments can stay in registers.
template <FunctionName name, class Handler, class... Parameters>
[[gnu::noinline]] int record_from_c(Parameters... arguments) {
  return handle<name, Handler>([&] { return call_next<name>(arguments...); }, arguments...);
}

template <FunctionName name, class Handler, class... Parameters>
[[gnu::always_inline]] inline int enter_from_c(Parameters... arguments) {
  if (trace::recorder != nullptr) [[unlikely]] {
    return record_from_c<name, Handler>(arguments...);
  }
  if constexpr (Handler::involves_engine) {
    if (is_active && !was_handled<name, Handler>(arguments...)) {
      return Handler::run([&] { return call_next<name>(arguments...); }, arguments...);
    }
  }
  return call_next<name>(arguments...);
}

// A function's mpif.h and mpi_f08 forms have the same parameters: an address for each of C's, the
// error code, and the length of each string.
template <FunctionName name, class Handler, class... Lengths>
struct FortranEntry {
  template <class... Addresses>
  using Function = void (*)(Addresses..., MPI_Fint*, Lengths...);

  template <class... Addresses>
  [[gnu::noinline]] static int intercept(std::type_identity_t<Function<Addresses...>> next,
                                         Lengths... lengths, Addresses... addresses) {
    const auto pass_on = [&] {
      const ForwardedCall outer = std::exchange(
          forwarded_call, {name.text, Handler::callback_owner(FortranArgument{addresses}...)});
      MPI_Fint code = MPI_SUCCESS;
      next(addresses..., &code, lengths...);
      forwarded_call = outer;
      return code;
    };
    return handle<name, Handler>(pass_on, FortranArgument{addresses}...);
  }

  template <FunctionName symbol, class... Addresses>
  [[gnu::always_inline]] static void enter(MPI_Fint* error, Lengths... lengths,
                                           Addresses... addresses) {
    using Next = NextFunction<symbol, void, Addresses..., MPI_Fint*, Lengths...>;
    if (trace::recorder == nullptr && !needs_engine<Handler>()) {
      Next::call(addresses..., error, lengths...);
    } else {
      set_fortran_error(error, intercept<Addresses...>(Next::call, lengths..., addresses...));
    }
  }
};

}  // namespace collbench::preload
