// The blocking collectives.
#include "collectives/trace/record/calls.hpp"
#include "collectives/trace/record/collective_lines.hpp"

namespace collbench::trace {
namespace {

void record_served(Record& record, const Arguments& call) {
  const auto& [collective, send, receive, op, root, comm] = call;
  const Operation operation{collective};
  const Receivers receivers = spec_of(collective).receivers;
  if (combines(collective)) {
    record_reduction(record, operation, send, op, root, comm);
  } else if (has_rows(operation)) {
    record_row(record, operation, call.in_place() ? receive : send, comm);
  } else if (receivers == Receivers::root) {
    record_block(record, operation, send, receive, root, comm);
  } else {
    record_block(record, operation, receive, send, root, comm);
  }
}

}  // namespace

int trace_served(const PendingCall& call, const Arguments& arguments) {
  return record_call(call, [&](Record& record) { record_served(record, arguments); });
}

int trace_reduction(const PendingCall& call, Operation operation, Unused /*input*/,
                    Unused /*output*/, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return record_call(call, [&](Record& record) {
    record_reduction(record, operation, {.count = count, .type = type}, op, 0, comm);
  });
}

}  // namespace collbench::trace
