#include "collectives/runtime/mpi/hardware.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <memory>
#include <set>

#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

// Null if hwloc cannot read this machine.
Topology load_topology() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) {
    return {nullptr, hwloc_topology_destroy};
  }
  Topology topology{handle, hwloc_topology_destroy};
  // Caches and devices take most of the time to discover.
  hwloc_topology_set_all_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_NONE);
  hwloc_topology_set_type_filter(handle, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
  // This component would move the thread to every core in turn, and reword the kernel's name.
  hwloc_topology_set_components(handle, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  // The binding is real even if the site gives the topology as a file.
  hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
  if (hwloc_topology_load(handle) != 0) {
    topology.reset();
  }
  return topology;
}

hwloc_topology_t topology() {
  static const Topology loaded = load_topology();
  return loaded.get();
}

// Of the first package or else the machine; empty if neither has it.
std::string fact(const char* name) {
  for (hwloc_obj_t object = hwloc_get_obj_by_type(topology(), HWLOC_OBJ_PU, 0); object != nullptr;
       object = object->parent) {
    if (const char* const value = hwloc_obj_get_info_by_name(object, name)) {
      return std::string{trim(value)};
    }
  }
  return "";
}

bool lacks_model_name(const std::string& cpu) {
  return split(cpu, ' ').front().ends_with(':');
}

}  // namespace

std::string allowed_cores() {
  if (time_is_simulated()) {
    return "simulated";
  }
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> cores{hwloc_bitmap_alloc(),
                                                                            hwloc_bitmap_free};
  if (topology() == nullptr ||
      hwloc_get_cpubind(topology(), cores.get(), HWLOC_CPUBIND_THREAD) != 0) {
    return "unknown";
  }
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, cores.get()), ' ');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, cores.get());
  return list;
}

std::string cpu_model() {
  if (time_is_simulated()) {
    return "simulated";
  }
  if (topology() == nullptr) {
    return "unknown";
  }
  const std::string architecture = fact("Architecture");
  std::string model = fact("CPUModel");
  const std::string part = fact("CPUPart");
  if (model.empty()) {
    return part.empty() ? "unknown"
                        : fmt::format("{}: implementer {} part {}", architecture,
                                      fact("CPUImplementer"), part);
  }
  // On other architectures than x86 and Arm, hwloc takes it from another field of the kernel's.
  const bool is_model_name = architecture.find("86") != std::string::npos || !part.empty();
  return is_model_name ? model : fmt::format("{}: {}", architecture, model);
}

bool is_same_node_kind(const std::string& recorded, const std::string& present) {
  const std::size_t cpus_end = std::min(present.find(';'), present.size());
  std::set<std::string> cpus;
  for (const std::string& cpu : split(present.substr(0, cpus_end), '+')) {
    cpus.insert(lacks_model_name(cpu) ? "unknown" : cpu);
  }
  return recorded == present ||
         recorded == join({cpus.begin(), cpus.end()}, " + ") + present.substr(cpus_end);
}

}  // namespace collbench
