// The calls that start, complete and free requests.
#include <algorithm>
#include <memory_resource>

#include "collectives/trace/record/calls.hpp"
#include "collectives/trace/record/messages.hpp"

namespace collbench::trace {
namespace {

// Which requests a call has completed. The statuses are in the same order.
struct Completed {
  // MPI_UNDEFINED if no request was active, and 0 if a test found nothing.
  int count;
  // Null for the first `count`.
  Indices indices;
};

Completed all_of(int count, bool is_done = true) {
  return {!is_done ? 0 : count == 0 ? MPI_UNDEFINED : count};
}

Completed one_of(Indices index, bool is_done = true) {
  return {!is_done ? 0 : index[0] == MPI_UNDEFINED ? MPI_UNDEFINED : 1, index};
}

// The program's handles from before a call, which overwrites them. A few need no allocation.
class SavedHandles {
 public:
  SavedHandles(int count, Handles<MPI_Request> requests)
      : handles_(requests ? std::max(count, 0) : 0, &memory_) {
    for (int i = 0; i < std::ssize(handles_); ++i) {
      handles_[i] = requests[i];
    }
  }

  MPI_Request operator[](int index) const { return handles_[index]; }
  MPI_Status* make_statuses() {
    return std::pmr::polymorphic_allocator<MPI_Status>{&memory_}.allocate(handles_.size() + 1);
  }

 private:
  std::array<std::byte, 1024> storage_;
  std::pmr::monotonic_buffer_resource memory_{storage_.data(), storage_.size()};
  std::pmr::vector<MPI_Request> handles_;
};

template <class Outcome>
int record_completing(const PendingCall& call, int count, Handles<MPI_Request> requests,
                      Statuses statuses, Outcome outcome) {
  SavedHandles handles{count, requests};
  if (statuses.are_ignored()) {
    statuses.replace_with(handles.make_statuses());
  }
  return record_call(call, [&](Record& record) {
    const Completed done = outcome();
    if (done.count == 0) {
      record.found_nothing();
    }
    for (int i = 0; done.count != MPI_UNDEFINED && i < done.count; ++i) {
      record_completion(record, handles[done.indices ? done.indices[i] : i], statuses[i]);
    }
  });
}

// A freed request is never waited for, but one that was cancelled must not take a message.
void forget_request(MPI_Request handle) {
  const CallStart start{"MPI_Request_free"};
  int is_done = 0;
  int was_cancelled = 0;
  MPI_Status status;
  PMPI_Request_get_status(handle, &is_done, &status);
  if (is_done != 0) {
    PMPI_Test_cancelled(&status, &was_cancelled);
  }
  Record record{start};
  if (const KnownRequest* const request = recorder->requests.find(handle, start.last_request)) {
    if (was_cancelled != 0) {
      record_wait(record, *request, status);
    }
    recorder->requests.remove(handle, request);
  }
}

}  // namespace

int trace_wait(const PendingCall& call, Handles<MPI_Request> request, Statuses given) {
  return trace_waitall(call, 1, request, given);
}

int trace_test(const PendingCall& call, Handles<MPI_Request> request, const int* is_done,
               Statuses given) {
  return trace_testall(call, 1, request, is_done, given);
}

int trace_waitall(const PendingCall& call, int count, Handles<MPI_Request> requests,
                  Statuses given) {
  return record_completing(call, count, requests, given, [&] { return all_of(count); });
}

int trace_testall(const PendingCall& call, int count, Handles<MPI_Request> requests,
                  const int* is_done, Statuses given) {
  return record_completing(call, count, requests, given,
                           [&] { return all_of(count, *is_done != 0); });
}

int trace_waitany(const PendingCall& call, int count, Handles<MPI_Request> requests, Indices index,
                  Statuses given) {
  return record_completing(call, count, requests, given, [&] { return one_of(index); });
}

int trace_testany(const PendingCall& call, int count, Handles<MPI_Request> requests, Indices index,
                  const int* is_done, Statuses given) {
  return record_completing(call, count, requests, given,
                           [&] { return one_of(index, *is_done != 0); });
}

int trace_waitsome(const PendingCall& call, int count, Handles<MPI_Request> requests,
                   const int* done, Indices indices, Statuses given) {
  return record_completing(call, count, requests, given, [&] { return Completed{*done, indices}; });
}

int trace_request_get_status(const PendingCall& call, MPI_Request request, const int* is_done,
                             Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    *is_done != 0 ? record_completion(record, request, status, /*stays=*/true)
                  : record.found_nothing();
  });
}

int trace_start(const PendingCall& call, Handles<MPI_Request> request) {
  return trace_startall(call, 1, request);
}

int trace_startall(const PendingCall& call, int count, Handles<MPI_Request> requests) {
  const SavedHandles before{count, requests};
  return record_call(call, [&](Record& record) {
    for (int i = 0; i < count; ++i) {
      record_restart(record, before[i], requests[i]);
    }
  });
}

int trace_request_free(const PendingCall& call, Handles<MPI_Request> request) {
  if (request && *request != MPI_REQUEST_NULL) {
    forget_request(*request);
  }
  return call();
}

}  // namespace collbench::trace
