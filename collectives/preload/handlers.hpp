#pragma once

#include <tuple>

#include "collectives/engine/registry.hpp"
#include "collectives/preload/lifetime.hpp"
#include "collectives/preload/profiling.hpp"
#include "collectives/trace/record/calls.hpp"

// What is done with a call: the last column of the table in functions.cpp. The arguments are those
// of the C function, or FortranArguments, which convert to the same types.
namespace collbench::preload {

// What a handler has unless it says otherwise. Each also has `record(call, arguments...)`, which
// makes and records the call while a trace is being recorded.
struct Handler {
  // Whether `run` does more than to pass the call on.
  static constexpr bool involves_engine = false;
  static constexpr bool frees_communicator = false;

  // Only while the engines are active.
  static int run(auto pass_on, auto&&... /*arguments*/) { return pass_on(); }

  // Only while a profile is being recorded, once the call has returned.
  static void profile(Time entered, auto&&... /*arguments*/) { profile_other_call(entered); }

  // The communicator whose attribute callbacks the call runs, which may make further calls.
  static MPI_Comm callback_owner(auto&&... /*arguments*/) { return MPI_COMM_NULL; }
};

struct Unmodelled : Handler {
  static int record(const trace::PendingCall& call, auto&&... /*arguments*/) {
    return trace::trace_unmodelled(call);
  }
};

// A non-blocking collective.
template <Collective collective>
struct Counted : Unmodelled {
  static constexpr bool involves_engine = true;

  static int run(auto pass_on, auto&&... /*arguments*/) {
    count_nonblocking_call(collective);
    return pass_on();
  }
};

// `trace_call` gets the `constants` before the arguments.
template <auto trace_call, auto... constants>
struct Traced : Handler {
  static int record(const trace::PendingCall& call, auto&&... arguments) {
    return trace_call(call, constants..., arguments...);
  }
};

// A send, a receive, a probe or a call on requests.
template <auto trace_call, auto... constants>
struct PointToPoint : Traced<trace_call, constants...> {
  static void profile(Time entered, auto&&... /*arguments*/) { profile_point_to_point(entered); }
};

template <Collective collective>
Arguments scan_arguments(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
                         MPI_Comm comm) {
  return {collective, {input, count, type}, {output, count, type}, op, 0, comm};
}

// A blocking collective, which has cells in a profile.
template <auto make_arguments, class Base>
struct Profiled : Base {
  static void profile(Time entered, auto&&... arguments) {
    profile_collective(entered, make_arguments(arguments...));
  }
};

template <auto make_arguments>
struct Served : Profiled<make_arguments, Handler> {
  static constexpr bool involves_engine = true;

  [[gnu::always_inline]] static int run(auto pass_on, auto&&... arguments) {
    return serve(make_arguments(arguments...), pass_on);
  }
  static int run_and_time(const auto& pass_on, auto&&... arguments) {
    return serve_and_time(make_arguments(arguments...), std::cref(pass_on));
  }
  static int record(const trace::PendingCall& call, auto&&... arguments) {
    return trace::trace_served(call, make_arguments(arguments...));
  }
};

// The parent is the first argument and the new communicator the last.
struct MakesCommunicator : Handler {
  static MPI_Comm callback_owner(MPI_Comm parent, auto&&... /*others*/) { return parent; }
  static int record(const trace::PendingCall& call, MPI_Comm parent, auto&&... others) {
    return trace::trace_new_communicator(call, parent,
                                         std::get<sizeof...(others) - 1>(std::tie(others...)));
  }
};

// The parent is the first argument, and the new communicator comes before the request.
struct StartsDuplication : MakesCommunicator {
  static constexpr bool involves_engine = true;

  static int run(auto pass_on, auto&&... /*arguments*/) {
    note_nonblocking_duplication();
    return pass_on();
  }
  static int record(const trace::PendingCall& call, MPI_Comm parent, auto&&... others) {
    return trace::trace_comm_idup(call, parent,
                                  std::get<sizeof...(others) - 2>(std::tie(others...)));
  }
};

// The engines trust a communicator's handle because every call that frees one has this handler.
template <auto trace_call>
struct FreesCommunicator : Traced<trace_call> {
  static constexpr bool involves_engine = true;
  static constexpr bool frees_communicator = true;

  static int run(auto pass_on, trace::Handles<MPI_Comm> comm) {
    const FreeInProgress freeing{callback_owner(comm)};
    return pass_on();
  }
  static MPI_Comm callback_owner(trace::Handles<MPI_Comm> comm) {
    return comm ? *comm : MPI_COMM_NULL;
  }
};

}  // namespace collbench::preload
