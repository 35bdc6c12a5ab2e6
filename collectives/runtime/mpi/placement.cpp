#include "collectives/runtime/mpi/placement.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/hardware.hpp"

namespace collbench {
namespace {

// The same in all containers on one machine.
std::string boot_id() {
  std::string id;
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> id;
  return id;
}

// Where a rank may run.
struct CpuBinding {
  std::size_t machine;
  cpu_set_t cores;
};

CpuBinding own_binding() {
  CpuBinding mine{std::hash<std::string>{}(boot_id())};
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  return mine;
}

bool has_rdma_device() {
  glob_t found{};
  const bool has = glob("/sys/class/infiniband/*", 0, nullptr, &found) == 0;
  globfree(&found);
  return has;
}

}  // namespace

Placement find_placement(const Communicator& ranks) {
  std::vector<int> labels;
  if (ranks.is_borrowed()) {
    std::ranges::transform(ranks.messages()->mailboxes(), std::back_inserter(labels),
                           &Mailbox::node);
  } else {
    labels = ranks.allgather(ranks.on_this_node().broadcast(ranks.rank()));
  }
  Placement placement;
  std::map<int, int> node_labelled;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const auto [entry, is_new] = node_labelled.try_emplace(labels[rank], placement.nodes());
    placement.node_of.push_back(entry->second);
    if (is_new) {
      placement.leaders.push_back(rank);
    }
  }
  return placement;
}

Platform nominal_platform(const Placement& placement) {
  Platform platform = nominal_platform(static_cast<int>(placement.node_of.size()));
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    platform.speeds[rank].node = placement.node_of[rank];
  }
  return platform;
}

void require_same_nodes(const Platform& platform, const Placement& placement,
                        const std::string& file) {
  if (!std::ranges::equal(platform.speeds, placement.node_of, {}, &RankSpeed::node)) {
    throw InputError(file + " places the ranks on other nodes than this job does");
  }
}

bool detect_oversubscription(const Communicator& ranks) {
  if (time_is_simulated()) {
    return false;
  }
  const CpuBinding mine = own_binding();
  // Ranks that are confined to this rank's cores compete with it.
  int competitors = 0;
  for (CpuBinding& binding : ranks.allgather(mine)) {
    CPU_OR(&binding.cores, &binding.cores, &mine.cores);
    competitors +=
        binding.machine == mine.machine && CPU_EQUAL(&binding.cores, &mine.cores) ? 1 : 0;
  }
  return ranks.any(competitors > CPU_COUNT(&mine.cores));
}

std::optional<int> count_shared_cores(const Communicator& ranks) {
  if (time_is_simulated()) {
    return std::nullopt;
  }
  CpuBinding all = own_binding();
  for (const CpuBinding& binding : ranks.allgather(all)) {
    if (binding.machine != all.machine) {
      return std::nullopt;
    }
    CPU_OR(&all.cores, &all.cores, &binding.cores);
  }
  const int cores = CPU_COUNT(&all.cores);
  return cores > 0 && cores < ranks.size() ? std::optional{cores} : std::nullopt;
}

std::string describe_node_kind(const Communicator& ranks, const Placement& placement) {
  const bool leads = placement.leaders[placement.node_of[ranks.rank()]] == ranks.rank();
  std::vector<std::string> models = split(ranks.allgatherv(leads ? cpu_model() + "\n" : ""), '\n');
  models.pop_back();
  const std::set<std::string> distinct{models.begin(), models.end()};

  std::vector<int> sizes(placement.nodes());
  for (const int node : placement.node_of) {
    ++sizes[node];
  }
  if (placement.nodes() == 1) {
    return fmt::format("{}; shared memory", *distinct.begin());
  }
  return fmt::format("{}; {}; {} per node", join({distinct.begin(), distinct.end()}, " + "),
                     ranks.any(has_rdma_device()) ? "RDMA" : "TCP", std::ranges::max(sizes));
}

}  // namespace collbench
