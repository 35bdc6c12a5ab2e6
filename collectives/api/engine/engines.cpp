#include "collectives/api/engine/engines.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "collectives/api/engine/policy.hpp"
#include "collectives/runtime/handles.hpp"

namespace collbench {

constinit thread_local RecentEngines recent_engines;
// From 1, so that a new thread's empty entries are not taken for answers.
std::atomic<std::uint64_t> engines_freed = 1;

namespace {

int on_comm_freed(MPI_Comm comm, int key, void* value, void* extra);
int on_finalize(MPI_Comm self, int key, void* value, void* extra);

// Never locked across an MPI call: another thread may be what that call waits for.
struct Process {
  int engine_key = MPI_KEYVAL_INVALID;
  std::mutex mutex;
  std::map<const Engine*, std::pair<MPI_Comm, std::shared_ptr<Engine>>> engines;
  std::shared_ptr<const Policy> world_policy;
  Tally of_freed_engines;

  Process() {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_freed, &engine_key, nullptr);
    // MPI_Finalize deletes this first of all, from any language.
    int end_key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &end_key, nullptr);
    PMPI_Comm_set_attr(MPI_COMM_SELF, end_key, nullptr);
    PMPI_Comm_free_keyval(&end_key);
  }
};

std::atomic<bool> is_ending = false;

// Never destroyed: at exit, MPI may be gone.
Process& process() {
  static Process& only = *new Process;
  return only;
}

int on_comm_freed(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
  ++engines_freed;
  std::unique_lock lock{process().mutex};
  const auto removed = process().engines.extract(static_cast<const Engine*>(value));
  process().of_freed_engines.add(removed.mapped().second->tally());
  lock.unlock();
  return MPI_SUCCESS;
}

int on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  return guarded(MPI_COMM_WORLD, [] {
    is_ending = true;
    ++engines_freed;
    Process& ending = process();
    std::multimap<std::int64_t, MPI_Comm> in_order;
    for (const auto& [engine, owner] : ending.engines) {
      in_order.emplace(engine->order(), owner.first);
    }
    for (const auto& [order, comm] : in_order) {
      check_mpi(PMPI_Comm_delete_attr(comm, ending.engine_key));
    }
    if (ending.world_policy && ending.world_policy->reports()) {
      print_report(ending.of_freed_engines, Engine{MPI_COMM_WORLD}.ranks());
    }
    release_datatype_handles();
    return PMPI_Comm_free_keyval(&ending.engine_key);
  });
}

bool is_inter(MPI_Comm comm) {
  int inter = 0;
  check_mpi(PMPI_Comm_test_inter(comm, &inter));
  return inter != 0;
}

std::vector<Rank> own_numbers(MPI_Comm comm) {
  int size = 0;
  check_mpi(PMPI_Comm_size(comm, &size));
  std::vector<Rank> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<Rank> numbers_in_world(MPI_Comm comm) {
  const auto group_of = [](MPI_Comm whole) {
    MPI_Group group = MPI_GROUP_NULL;
    check_mpi(PMPI_Comm_group(whole, &group));
    return Owned<MPI_Group, PMPI_Group_free>{group};
  };
  const std::vector<Rank> own = own_numbers(comm);
  std::vector<Rank> in_world(own.size());
  check_mpi(PMPI_Group_translate_ranks(group_of(comm).get(), to_count(std::ssize(own)), own.data(),
                                       group_of(MPI_COMM_WORLD).get(), in_world.data()));
  return in_world;
}

bool can_have_engine(MPI_Comm comm) {
  int started = 0;
  PMPI_Initialized(&started);
  return started != 0 && !is_ending && comm != MPI_COMM_NULL && comm != MPI_Comm{};
}

// Second: whether it is new, and so has no policy.
std::pair<std::shared_ptr<Engine>, bool> attached_engine(MPI_Comm comm) {
  if (!can_have_engine(comm)) {
    return {};
  }
  if (Engine* const known = existing_engine(comm)) {
    return {known->shared_from_this(), false};
  }
  const auto engine = std::make_shared<Engine>(comm);
  check_mpi(PMPI_Comm_set_attr(comm, process().engine_key, engine.get()));
  const std::lock_guard lock{process().mutex};
  process().engines[engine.get()] = {comm, engine};
  return {engine, true};
}

void give_first_policy(Engine& engine, MPI_Comm comm) {
  std::vector<Rank> members = is_inter(comm) ? std::vector<Rank>{} : numbers_in_world(comm);
  // Processes of another job need not run collbench at all, and each side sees such strangers.
  if (members.size() < 2 || std::ranges::find(members, MPI_UNDEFINED) != members.end()) {
    return;
  }
  std::unique_lock lock{process().mutex};
  auto policy = process().world_policy;
  lock.unlock();
  if (policy) {
    engine.follow(std::move(policy), members);
  } else {
    configure(comm, Settings::from_environment(Idle::choose));
  }
}

}  // namespace

bool configure(MPI_Comm comm, const Settings& settings) {
  const std::shared_ptr<Engine> engine = attached_engine(comm).first;
  if (!engine || is_inter(comm)) {
    return false;
  }
  const auto policy = std::make_shared<const Policy>(settings, engine->ranks());
  engine->follow(policy, own_numbers(comm));
  if (comm == MPI_COMM_WORLD) {
    const std::lock_guard lock{process().mutex};
    process().world_policy = policy;
  }
  return !policy->was_refused();
}

std::shared_ptr<Engine> engine_of(MPI_Comm comm) {
  const auto [engine, is_new] = attached_engine(comm);
  if (is_new) {
    give_first_policy(*engine, comm);
  }
  return engine;
}

Engine* existing_engine(MPI_Comm comm) {
  Engine* engine = nullptr;
  int found = 0;
  if (can_have_engine(comm)) {
    PMPI_Comm_get_attr(comm, process().engine_key, &engine, &found);
  }
  return found != 0 ? engine : nullptr;
}

Engine* remember_engine(MPI_Comm comm) {
  RecentEngines& recent = recent_engines;
  if (const std::uint64_t freed = engines_freed; recent.engines_freed != freed) {
    recent = {.engines_freed = freed};
  }
  Engine* const engine = engine_of(comm).get();
  if (engine != nullptr) {
    recent.entries[recent.next++ % recent.entries.size()] = {comm, engine};
  }
  return engine;
}

}  // namespace collbench
