// The calls that start, complete and free requests.
#include <algorithm>
#include <memory_resource>

#include "collectives/trace/record/messages.hpp"

namespace collbench::preload {
namespace {

// Which requests a call has completed. The statuses are in the same order.
struct Completed {
  // MPI_UNDEFINED if no request was active, and 0 if a test found nothing.
  int count;
  // Null for the first `count`.
  const int* indices = nullptr;
};

Completed all_of(int count, bool is_done = true) {
  return {!is_done ? 0 : count == 0 ? MPI_UNDEFINED : count};
}

Completed one_of(const int* index, bool is_done = true) {
  return {!is_done ? 0 : *index == MPI_UNDEFINED ? MPI_UNDEFINED : 1, index};
}

// The program's handles from before a call, which overwrites them. A few need no allocation.
class SavedHandles {
 public:
  SavedHandles(int count, const MPI_Request* requests)
      : handles_(requests, requests + (requests != nullptr ? std::max(count, 0) : 0), &memory_) {}

  MPI_Request operator[](int index) const { return handles_[index]; }
  MPI_Status* make_statuses() {
    return std::pmr::polymorphic_allocator<MPI_Status>{&memory_}.allocate(handles_.size() + 1);
  }

 private:
  std::array<std::byte, 1024> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<MPI_Request> handles_;
};

template <class Call>
[[gnu::noinline]] int record_starting(const char* name, int count, const MPI_Request* requests,
                                      Call call) {
  const SavedHandles before{count, requests};
  return record_call(name, call, [&](Record& record) {
    for (int i = 0; i < count; ++i) {
      record_restart(record, before[i], requests[i]);
    }
  });
}

template <class Call, class Outcome>
[[gnu::noinline]] int record_completing(const char* name, int count, const MPI_Request* requests,
                                        MPI_Status* statuses, Call call, Outcome outcome) {
  SavedHandles handles{count, requests};
  if (statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE) {
    statuses = handles.make_statuses();
  }
  return record_call(
      name, [&] { return call(statuses); },
      [&](Record& record) {
        const Completed done = outcome();
        if (done.count == 0) {
          record.found_nothing();
        }
        for (int i = 0; done.count != MPI_UNDEFINED && i < done.count; ++i) {
          record_completion(record, handles[done.indices != nullptr ? done.indices[i] : i],
                            statuses[i]);
        }
      });
}

template <class Call, class Outcome>
[[gnu::always_inline]] inline int completing(const char* name, int count,
                                             const MPI_Request* requests, MPI_Status* statuses,
                                             Call call, Outcome outcome) {
  if (recorder == nullptr) [[likely]] {
    return call(statuses);
  }
  return record_completing(name, count, requests, statuses, call, outcome);
}

// A freed request is never waited for, but one that was cancelled must not take a message.
void forget(MPI_Request handle) {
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

extern "C" {

int MPI_Wait(MPI_Request* request, MPI_Status* given) {
  return completing(
      __func__, 1, request, given, [=](MPI_Status* status) { return PMPI_Wait(request, status); },
      [] { return all_of(1); });
}

int MPI_Test(MPI_Request* request, int* is_done, MPI_Status* given) {
  return completing(
      __func__, 1, request, given,
      [=](MPI_Status* status) { return PMPI_Test(request, is_done, status); },
      [=] { return all_of(1, *is_done != 0); });
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* statuses) { return PMPI_Waitall(count, requests, statuses); },
      [=] { return all_of(count); });
}

int MPI_Testall(int count, MPI_Request* requests, int* is_done, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* statuses) { return PMPI_Testall(count, requests, is_done, statuses); },
      [=] { return all_of(count, *is_done != 0); });
}

int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* status) { return PMPI_Waitany(count, requests, index, status); },
      [=] { return one_of(index); });
}

int MPI_Testany(int count, MPI_Request* requests, int* index, int* is_done, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* status) { return PMPI_Testany(count, requests, index, is_done, status); },
      [=] { return one_of(index, *is_done != 0); });
}

int MPI_Waitsome(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* statuses) { return PMPI_Waitsome(count, requests, done, indices, statuses); },
      [=] {
        return Completed{*done, indices};
      });
}

int MPI_Testsome(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* given) {
  return completing(
      __func__, count, requests, given,
      [=](MPI_Status* statuses) { return PMPI_Testsome(count, requests, done, indices, statuses); },
      [=] {
        return Completed{*done, indices};
      });
}

int MPI_Request_get_status(MPI_Request request, int* is_done, MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Request_get_status(request, is_done, status); },
      [=](Record& record, const MPI_Status& status) {
        *is_done != 0 ? record_completion(record, request, status, /*stays=*/true)
                      : record.found_nothing();
      });
}

int MPI_Start(MPI_Request* request) {
  const auto call = [=] { return PMPI_Start(request); };
  return recorder == nullptr ? call() : record_starting(__func__, 1, request, call);
}

int MPI_Startall(int count, MPI_Request* requests) {
  const auto call = [=] { return PMPI_Startall(count, requests); };
  return recorder == nullptr ? call() : record_starting(__func__, count, requests, call);
}

int MPI_Request_free(MPI_Request* request) {
  if (recorder != nullptr && request != nullptr && *request != MPI_REQUEST_NULL) {
    forget(*request);
  }
  return PMPI_Request_free(request);
}

}  // extern "C"
}  // namespace collbench::preload
