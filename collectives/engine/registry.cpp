#include "collectives/engine/registry.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "collectives/engine/payback/set_up_credit.hpp"
#include "collectives/engine/policy.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

constinit thread_local RecentEngines recent_engines;
// From 1, so that a new thread's empty entries are not taken for answers.
std::atomic<std::uint64_t> engines_freed = 1;

namespace {

std::atomic<bool> is_ending = false;
std::atomic<bool> frees_are_reported = false;
constinit thread_local const FreeInProgress* innermost_free = nullptr;

int on_comm_freed(MPI_Comm comm, int key, void* serial, void* extra);

struct Attached {
  EngineSerial serial = no_serial;
  std::shared_ptr<Engine> engine;
  // While there is one, it gets the calls.
  std::shared_ptr<WaitingCommunicator> waiting;

  void add_to(CallCounts& counts) const {
    if (engine) {
      counts.add(engine->counts());
    }
    if (waiting) {
      waiting->add_to(counts);
    }
  }
};

// Never locked across an MPI call: another thread may be what that call waits for.
struct Process {
  int engine_key = MPI_KEYVAL_INVALID;
  std::atomic<EngineSerial> last_serial = no_serial;
  std::mutex mutex;
  std::map<MPI_Comm, Attached> engines;
  std::shared_ptr<const Policy> world_policy;
  // How often MPI_COMM_WORLD has been configured.
  std::int64_t world_version = 0;
  bool has_reported = false;
  CallCounts of_freed_engines;
  SetUpCredit credit;

  Process() { PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_freed, &engine_key, nullptr); }

  Attached find(MPI_Comm comm) {
    const std::lock_guard lock{mutex};
    const auto found = engines.find(comm);
    return found == engines.end() ? Attached{} : found->second;
  }

  void replace(MPI_Comm comm, Attached attached) {
    const std::lock_guard lock{mutex};
    ++engines_freed;
    std::swap(engines[comm], attached);
  }

  void drop(MPI_Comm comm) {
    std::unique_lock lock{mutex};
    const auto removed = engines.extract(comm);
    if (!removed.empty()) {
      ++engines_freed;
      removed.mapped().add_to(of_freed_engines);
    }
    lock.unlock();
  }
};

// Never destroyed: at exit, MPI may be gone.
Process& process() {
  static Process& only = *new Process;
  return only;
}

int on_comm_freed(MPI_Comm comm, int /*key*/, void* /*serial*/, void* /*extra*/) {
  process().drop(comm);
  return MPI_SUCCESS;
}

void report_if_asked() {
  std::unique_lock lock{process().mutex};
  if (!process().world_policy || !process().world_policy->reports() ||
      std::exchange(process().has_reported, true)) {
    return;
  }
  CallCounts counts = process().of_freed_engines;
  for (const auto& [comm, attached] : process().engines) {
    attached.add_to(counts);
  }
  lock.unlock();
  print_report(counts, Communicator::borrow(MPI_COMM_WORLD));
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first of all, from any language. The engines
// stay, since the application's own callbacks may come before ours on one rank and after on
// another.
void report_at_finalize() {
  const auto on_finalize = [](MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
    return guarded(MPI_COMM_WORLD, [] {
      report_if_asked();
      return MPI_SUCCESS;
    });
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
}

bool is_predefined_communicator(MPI_Comm comm) {
  return comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
}

bool can_have_engine(MPI_Comm comm) {
  int started = 0;
  PMPI_Initialized(&started);
  return started != 0 && !has_mpi_ended() && !is_ending && comm != MPI_COMM_NULL &&
         comm != MPI_Comm{} && !FreeInProgress::covers(comm);
}

std::vector<Rank> own_numbers(MPI_Comm comm) {
  int size = 0;
  check_mpi(PMPI_Comm_size(comm, &size));
  std::vector<Rank> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Each rank's number in MPI_COMM_WORLD. Nothing for a communicator that is never served: processes
// of another job need not run collbench at all, and each job sees that the other is there.
std::vector<Rank> members_in_world(MPI_Comm comm) {
  int likeness = MPI_UNEQUAL;
  check_mpi(PMPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
  if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) {
    return own_numbers(comm);
  }
  int inter = 0;
  check_mpi(PMPI_Comm_test_inter(comm, &inter));
  if (inter != 0) {
    return {};
  }
  const std::vector<Rank> members = translate_ranks(comm, MPI_COMM_WORLD);
  return std::ranges::count(members, MPI_UNDEFINED) > 0 ? std::vector<Rank>{} : members;
}

Attached attach(MPI_Comm comm, Attached made) {
  process().drop(comm);
  made.serial = ++process().last_serial;
  check_mpi(PMPI_Comm_set_attr(comm, process().engine_key, reinterpret_cast<void*>(made.serial)));
  const std::lock_guard lock{process().mutex};
  return process().engines[comm] = std::move(made);
}

// Without a serial before the communicator's first call.
Attached attached_to(MPI_Comm comm) {
  Attached known = process().find(comm);
  return known.serial != no_serial && known.serial == serial_on(comm) ? std::move(known)
                                                                      : Attached{};
}

// Null unless all ranks have the same.
std::shared_ptr<const Policy> agree_on_world_policy(MPI_Comm comm) {
  std::unique_lock lock{process().mutex};
  auto policy = process().world_policy;
  std::int64_t versions[] = {process().world_version, -process().world_version};
  lock.unlock();
  // Another thread may be configuring the world just now. The preload has done so in MPI_Init.
  if (!frees_are_reported) {
    check_mpi(PMPI_Allreduce(MPI_IN_PLACE, versions, 2, MPI_INT64_T, MPI_MAX, comm));
  }
  return versions[0] == -versions[1] ? std::move(policy) : nullptr;
}

Attached attach_at_first_call(MPI_Comm comm) {
  if (Attached known = attached_to(comm); known.serial != no_serial) {
    return known;
  }
  std::vector<Rank> members = members_in_world(comm);
  if (members.size() < 2) {
    return attach(comm, {.engine = std::make_shared<Engine>(comm)});
  }
  if (auto policy = agree_on_world_policy(comm)) {
    return attach(comm, {.waiting = std::make_shared<WaitingCommunicator>(
                             comm, std::move(policy), std::move(members), process().credit)});
  }
  configure(comm, Settings::from_environment(Idle::choose));
  return attached_to(comm);
}

Attached with_engine(MPI_Comm comm, Attached attached) {
  if (const auto waiting = std::exchange(attached.waiting, nullptr)) {
    if (!attached.engine) {
      attached.engine = std::make_shared<Engine>(comm);
    }
    waiting->hand_over_to(*attached.engine);
    process().replace(comm, attached);
  }
  return attached;
}

}  // namespace

bool configure(MPI_Comm comm, const Settings& settings) {
  if (!can_have_engine(comm) || members_in_world(comm).empty()) {
    return false;
  }
  Attached attached = with_engine(comm, attached_to(comm));
  if (!attached.engine) {
    attached = attach(comm, {.engine = std::make_shared<Engine>(comm)});
  }
  const auto policy = std::make_shared<const Policy>(settings, attached.engine->ranks());
  reserve_datatype_handles();
  if (policy->deferred_calibration() != nullptr) {
    attached.waiting =
        std::make_shared<WaitingCommunicator>(comm, policy, own_numbers(comm), process().credit);
    process().replace(comm, attached);
  } else {
    attached.engine->follow(policy, own_numbers(comm));
  }
  if (comm == MPI_COMM_WORLD) {
    if (policy->reports()) {
      calls_are_timed = true;
      report_at_finalize();
    }
    const std::lock_guard lock{process().mutex};
    process().world_policy = policy;
    ++process().world_version;
  }
  return !policy->was_refused();
}

std::shared_ptr<Engine> engine_of(MPI_Comm comm) {
  return can_have_engine(comm) ? with_engine(comm, attach_at_first_call(comm)).engine : nullptr;
}

Engine* end_waiting(MPI_Comm comm) {
  return with_engine(comm, process().find(comm)).engine.get();
}

EngineSerial serial_on(MPI_Comm comm) {
  void* value = nullptr;
  int found = 0;
  PMPI_Comm_get_attr(comm, process().engine_key, &value, &found);
  return found != 0 ? reinterpret_cast<EngineSerial>(value) : no_serial;
}

std::shared_ptr<Engine> existing_engine(MPI_Comm comm) {
  return can_have_engine(comm) ? attached_to(comm).engine : nullptr;
}

CallCounts counts_on(MPI_Comm comm) {
  CallCounts counts;
  if (can_have_engine(comm)) {
    attached_to(comm).add_to(counts);
  }
  return counts;
}

const RecentEngines::Entry& remember_engine(MPI_Comm comm) {
  static constexpr RecentEngines::Entry none;
  if (!can_have_engine(comm)) {
    return none;
  }
  const Attached attached = attach_at_first_call(comm);
  RecentEngines& recent = recent_engines;
  if (const std::uint64_t freed = engines_freed; recent.engines_freed != freed) {
    recent = {.engines_freed = freed};
  }
  const bool is_trusted = frees_are_reported || is_predefined_communicator(comm);
  return recent.entries[recent.next++ % recent.entries.size()] = {
             comm, attached.waiting ? nullptr : attached.engine.get(), attached.waiting.get(),
             is_trusted ? no_serial : attached.serial};
}

int serve_and_time(const Arguments& call, const std::function<int()>& pass_on) {
  bool was_passed_on = false;
  const Time entered = now();
  const int code = serve(call, [&] {
    was_passed_on = true;
    return pass_on();
  });
  add_call_time(call.collective, was_passed_on, now() - entered);
  return code;
}

std::optional<Platform> given_platform() {
  const std::lock_guard lock{process().mutex};
  return process().world_policy ? process().world_policy->given_platform() : std::nullopt;
}

void shut_down_engines() {
  is_ending = true;
  report_if_asked();
  while (!process().engines.empty()) {
    process().drop(process().engines.begin()->first);
  }
  release_datatype_handles();
}

void promise_to_report_frees() {
  frees_are_reported = true;
}

FreeInProgress::FreeInProgress(MPI_Comm comm)
    : comm_{comm}, outer_{std::exchange(innermost_free, this)} {
  if (!is_predefined_communicator(comm)) {
    process().drop(comm);
  }
}

FreeInProgress::~FreeInProgress() {
  innermost_free = outer_;
}

bool FreeInProgress::covers(MPI_Comm comm) {
  const FreeInProgress* free = innermost_free;
  while (free != nullptr && free->comm_ != comm) {
    free = free->outer_;
  }
  return free != nullptr;
}

}  // namespace collbench
