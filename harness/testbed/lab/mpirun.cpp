#include "harness/testbed/lab/mpirun.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/testbed/lab/namespaces.hpp"
#include "harness/testbed/lab/network.hpp"

namespace collbench {
namespace {

// mpirun calls this in place of ssh, as `agent [OPTION...] HOST COMMAND...`.
std::string install_agent() {
  constexpr const char* script = R"(#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
host={}/$1
shift
exec nsenter --net="$host.net" --uts="$host.uts" /bin/sh -c "$*"
)";
  std::string path = lab_folder + "/agent";
  write_file(path, fmt::format(script, lab_folder), 0755);
  return path;
}

// Open MPI 4 and 5 name their launcher's settings differently, and each ignores the other's.
void configure_launcher(const std::string& agent) {
  for (const auto& [prefix, shell] : {std::pair{"OMPI_MCA_", "rsh"}, {"PRTE_MCA_", "ssh"}}) {
    set_variable(fmt::format("{}plm", prefix), shell);
    set_variable(fmt::format("{}plm_{}_agent", prefix, shell), agent);
    set_variable(fmt::format("{}plm_{}_no_tree_spawn", prefix, shell), "1");
  }
  set_variable("OMPI_MCA_routed", "direct");
  // Daemons that all see the same machine crash as they share its topology.
  set_variable("OMPI_MCA_rtc", "^hwloc");
  // A rank's own message says what went wrong; mpirun's banner would bury it.
  set_variable("OMPI_MCA_orte_execute_quiet", "1");
  set_variable("PRTE_MCA_prte_execute_quiet", "1");
}

void configure_transport(const Cluster& cluster) {
  set_variable("OMPI_MCA_pml", "ob1");
  set_variable("OMPI_MCA_btl", cluster.ranks_per_node > 1 ? "self,vader,tcp" : "self,tcp");
  set_variable("OMPI_MCA_btl_tcp_if_include", "eth0");
  // The nodes share a few cores, which a waiting rank must give up.
  set_variable("OMPI_MCA_mpi_yield_when_idle", "1");
  for (const char* component : {"btl_vader", "osc_sm", "osc_rdma"}) {
    set_variable(fmt::format("OMPI_MCA_{}_backing_directory", component), lab_folder);
  }
}

ProgramCall open_mpi_command(const Cluster& cluster, const std::string& hosts) {
  configure_launcher(install_agent());
  configure_transport(cluster);
  return {"mpirun", "--allow-run-as-root", "--host", hosts, "--map-by",
          "slot",   "--bind-to",           "none"};
}

// MPICH never gives up its core while it waits, unless a library of ours does so for it.
void preload_yielding() {
  const std::string library = own_library("libcollbench_yield.so");
  if (access(library.c_str(), R_OK) != 0) {
    fmt::print(stderr, "warning: {} is missing, so waiting ranks will keep their cores\n", library);
    return;
  }
  // The loader would split a path at spaces and colons.
  const std::string link = lab_folder + "/yield.so";
  std::filesystem::create_symlink(library, link);
  const std::string others = variable("LD_PRELOAD");
  set_variable("LD_PRELOAD", others + (others.empty() ? "" : ":") + link);
}

ProgramCall hydra_command(const std::string& hosts) {
  preload_yielding();
  return {"mpirun", "-launcher", "ssh", "-launcher-exec", install_agent(), "-hosts", hosts};
}

}  // namespace

Launcher find_launcher() {
  static const std::string version = run_tool({"mpirun", "--version"});
  const auto names = [&](const char* word) { return version.find(word) != std::string::npos; };
  if (names("Open MPI") || names("OpenRTE")) {
    return Launcher::open_mpi;
  }
  if (names("HYDRA")) {
    return Launcher::hydra;
  }
  throw InputError(fmt::format("the lab needs Open MPI or MPICH, but {} is '{}'",
                               find_program("mpirun"), split(version, '\n')[0]));
}

ProgramCall prepare_mpirun(const Cluster& cluster, const ProgramCall& program) {
  // Inside a batch job, mpirun would take the job's hosts for the lab's.
  for (const char* job : {"SLURM_JOBID", "SLURM_JOB_ID", "SLURM_NODELIST", "PBS_JOBID",
                          "PBS_NODEFILE", "LSB_JOBID", "LSB_MCPU_HOSTS", "PE_HOSTFILE"}) {
    unsetenv(job);
  }
  // Whatever a killed run would leave in /tmp goes where it vanishes with the lab.
  set_variable("TMPDIR", lab_folder);
  // MPICH and Open MPI's `ucc` run on these, which would find the memory that all nodes share.
  set_variable("UCX_TLS", "tcp,self");
  set_variable("UCX_NET_DEVICES", "eth0");
  set_variable("FI_PROVIDER", "tcp");
  set_variable("FI_TCP_IFACE", "eth0");
  // No node owns a PCI device. Each daemon and rank would scan the machine's all the same, which
  // in a virtual machine takes up to half of a launch.
  if (variable("HWLOC_COMPONENTS").empty()) {
    set_variable("HWLOC_COMPONENTS", "-pci,-linuxio");
  }
  std::vector<std::string> slots;
  for (int node = 0; node < cluster.nodes(); ++node) {
    slots.push_back(fmt::format("{}:{}", node_host(node), cluster.ranks_per_node));
  }
  ProgramCall command = find_launcher() == Launcher::hydra
                            ? hydra_command(join(slots, ","))
                            : open_mpi_command(cluster, join(slots, ","));
  command.insert(command.end(), {"-np", std::to_string(cluster.ranks)});
  command.insert(command.end(), program.begin(), program.end());
  return command;
}

}  // namespace collbench
