#pragma once

#include <tuple>

#include "collectives/engine/registry.hpp"
#include "collectives/preload/lifetime.hpp"
#include "collectives/trace/record/calls.hpp"

// What is done with a call: the last column of the table in functions.cpp. The arguments are those
// of the C function, or FortranArguments, which convert to the same types.
namespace collbench::preload {

// What a handler has unless it says otherwise. Each also has `record(call, arguments...)`, which
// makes and records the call while a trace is being recorded.
struct Handler {
  // Whether `run` does more than to pass the call on.
  static constexpr bool involves_engine = false;

  // Only while the engines are active.
  static int run(auto pass_on, auto&&... /*arguments*/) { return pass_on(); }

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

template <auto make_arguments>
struct Served : Handler {
  static constexpr bool involves_engine = true;

  [[gnu::always_inline]] static int run(auto pass_on, auto&&... arguments) {
    return serve(make_arguments(arguments...), pass_on);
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

  static int run(auto pass_on, trace::Handles<MPI_Comm> comm) {
    const FreeInProgress freeing{callback_owner(comm)};
    return pass_on();
  }
  static MPI_Comm callback_owner(trace::Handles<MPI_Comm> comm) {
    return comm ? *comm : MPI_COMM_NULL;
  }
};

}  // namespace collbench::preload
