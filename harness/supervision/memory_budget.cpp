#include "harness/supervision/memory_budget.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

// A step, its dependencies and its entries in the compiled schedule and the execution.
constexpr Bytes bytes_per_step = sizeof(Step) + 96;

// The tightest limit from a control group up to the root of its tree.
Bytes limit_of_group(const std::string& tree, std::string group, const char* file, Bytes limit) {
  for (; !group.empty(); group.erase(group.rfind('/'))) {
    // No limit reads as "max".
    if (Bytes own = 0; std::ifstream{fmt::format("{}{}/{}", tree, group, file)} >> own) {
      limit = std::min(limit, own);
    }
  }
  return limit;
}

}  // namespace

MemoryNeed need_of_buffers(const Problem& problem, Rank rank) {
  return {.common = problem.input_size(rank) + problem.output_size(rank)};
}

MemoryNeed need_of_case(const Problem& problem, const Parameters& parameters, Rank rank,
                        const Schedule* schedule) {
  MemoryNeed need = need_of_buffers(problem, rank);
  if (schedule != nullptr) {
    need.own = schedule->scratch_size + std::ssize(schedule->steps) * bytes_per_step;
  } else if (is_windowed(problem.collective)) {
    need.own = *parameters.window * problem.output_size(rank);
  } else if (problem.spec().in_place != InPlace::always && !has_traffic(problem.collective)) {
    // The library does not tell. Its reductions and trees take about one more buffer.
    need.common += std::max(problem.input_size(rank), problem.output_size(rank));
  }
  return need;
}

Bytes default_memory_limit() {
  Bytes memory = Bytes{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() == 3 && fields[1].empty()) {
      memory = limit_of_group("/sys/fs/cgroup", "/" + fields[2], "memory.max", memory);
    } else if (fields.size() == 3 && fields[1] == "memory") {
      memory =
          limit_of_group("/sys/fs/cgroup/memory", "/" + fields[2], "memory.limit_in_bytes", memory);
    }
  }
  // The rest is for the MPI library and the system.
  return memory / 4 * 3;
}

MemoryBudget::MemoryBudget(std::vector<int> node_of, std::vector<Bytes> limits)
    : node_of_{std::move(node_of)}, limits_{std::move(limits)}, taken_(node_of_.size()) {}

std::vector<Bytes> MemoryBudget::by_node(const std::vector<MemoryNeed>& needs) const {
  std::vector<Bytes> sums(limits_.size());
  for (std::size_t rank = 0; rank < needs.size(); ++rank) {
    sums[node_of_[rank]] += needs[rank].common + needs[rank].own;
  }
  return sums;
}

Bytes MemoryBudget::peak_of(const std::vector<MemoryNeed>& needs) const {
  return std::ranges::max(by_node(needs));
}

void MemoryBudget::admit(const std::vector<MemoryNeed>& needs) {
  std::vector<MemoryNeed> together = taken_;
  for (std::size_t rank = 0; rank < needs.size(); ++rank) {
    together[rank].common = std::max(together[rank].common, needs[rank].common);
    together[rank].own += needs[rank].own;
  }
  const std::vector<Bytes> alone = by_node(needs);
  const std::vector<Bytes> all = by_node(together);
  for (std::size_t node = 0; node < limits_.size(); ++node) {
    if (all[node] > limits_[node]) {
      throw Unsupported(fmt::format(
          "over the memory limit of {} a node{}", format_memory(limits_[node]),
          alone[node] > limits_[node] ? "" : " beside its cell's other variants; choose with -a"));
    }
  }
  taken_ = std::move(together);
}

std::string format_memory(Bytes size) {
  auto amount = static_cast<double>(size);
  for (const char* unit : {"B", "KiB", "MiB", "GiB"}) {
    if (amount < 999.5) {
      return fmt::format("{:.3g} {}", amount, unit);
    }
    amount /= KiB;
  }
  return fmt::format("{:.1f} TiB", amount);
}

}  // namespace collbench
