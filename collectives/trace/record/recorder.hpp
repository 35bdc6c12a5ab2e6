#pragma once

#include <mpi.h>

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/trace/format.hpp"
#include "collectives/trace/record/call.hpp"
#include "collectives/trace/record/handle_table.hpp"
#include "collectives/trace/record/own_time.hpp"
#include "collectives/trace/record/trace_file.hpp"

namespace collbench::trace {

// One side of a message, as the program's arguments give it.
struct Envelope {
  bool is_send = false;
  int peer = MPI_PROC_NULL;
  int tag = 0;
  Bytes bytes = 0;
  SendMode mode = SendMode::standard;
  int communicator = no_communicator;
};

struct KnownRequest {
  std::int64_t number = 0;
  // Its number in the file while there is something to wait for.
  std::int64_t started_as = no_request;
  bool is_persistent = false;
  Envelope envelope;
};

// One process's recording. Only a Record touches it.
struct Recorder {
  explicit Recorder(std::string path) : file{std::move(path)} {}

  // The program goes on from here.
  void note_return() {
    if (shares_cores) {
      restart_own_time();
    }
    last_return = now();
  }

  std::mutex mutex;
  TraceFile file;
  // Then the wall clock counts other ranks' work too, and a dearer one is read beside it.
  bool shares_cores = false;
  Time last_return{};
  // Calls that began before the last one returned: threads, or callbacks that use MPI.
  std::int64_t overlaps = 0;

  // A run of calls that found nothing, which is not yet written.
  struct Polls {
    std::int64_t count = 0;
    Time gap{};
    Time first_entered{};
    Time between{};
  } polls;

  std::unordered_map<MPI_Comm, int> communicators{{MPI_COMM_WORLD, world_communicator},
                                                  {MPI_COMM_SELF, self_communicator}};
  int last_communicator = self_communicator;
  HandleTable<MPI_Request, KnownRequest> requests;
  HandleTable<MPI_Message, KnownRequest> messages;
  // Read without the mutex as a call begins.
  std::atomic<std::int64_t> last_request = 0;
};

// Null unless a trace is being recorded.
[[gnu::visibility("hidden")]] extern Recorder* recorder;

struct CallStart {
  const char* name;
  std::int64_t last_request = recorder->last_request.load(std::memory_order_relaxed);
  Time entered = now();
  Time longest_gap = recorder->shares_cores ? own_time() : Time::max();
};

// The lines of one call that has returned. It holds the recorder's mutex, which is thus never held
// while MPI waits. Its own time counts as the call's, so that gaps are the program's alone.
class Record {
 public:
  explicit Record(const CallStart& start) : start_{start}, lock_{recorder->mutex} {}
  ~Record();

  template <class... Numbers>
  void line(std::string_view word, Numbers... numbers) {
    begin_line(word);
    (add(static_cast<std::int64_t>(numbers)), ...);
  }
  void add(std::int64_t number) { recorder->file.put_number(number); }

  void unmodelled(std::string_view why = "");
  void found_nothing();

  // The communicator's number. If it has none, the call is recorded as unmodelled.
  int number_of(MPI_Comm comm);
  std::int64_t next_request();
  const CallStart& start() const { return start_; }

 private:
  void begin_line(std::string_view word);
  Time take_gap();

  CallStart start_;
  std::lock_guard<std::mutex> lock_;
  bool has_line_ = false;
  Time gap_{};
};

// Makes the call and, if it succeeds, has `describe` write it into a Record.
template <class Describe>
int record_call(const PendingCall& call, Describe describe) {
  const CallStart start{call.name()};
  const int code = call();
  Record record{start};
  if (code == MPI_SUCCESS) {
    describe(record);
  } else {
    record.unmodelled(" that failed");
  }
  return code;
}

// A call that no model covers is only timed and named.
int trace_unmodelled(const PendingCall& call);

Bytes bytes_of(std::int64_t count, MPI_Datatype type);

}  // namespace collbench::trace
