#include "harness/testbed/lab/mpirun.hpp"

#include <fmt/core.h>

#include <cstdlib>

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
void configure_launcher() {
  const std::string agent = install_agent();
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
  // Inside a batch job, mpirun would take the job's hosts for the lab's.
  for (const char* job :
       {"SLURM_JOBID", "SLURM_JOB_ID", "SLURM_NODELIST", "PBS_JOBID", "LSB_JOBID", "PE_HOSTFILE"}) {
    unsetenv(job);
  }
}

void configure_transport(const Cluster& cluster) {
  set_variable("OMPI_MCA_pml", "ob1");
  set_variable("OMPI_MCA_btl", cluster.ranks_per_node > 1 ? "self,vader,tcp" : "self,tcp");
  set_variable("OMPI_MCA_btl_tcp_if_include", "eth0");
  // The nodes share a few cores, which a waiting rank must give up.
  set_variable("OMPI_MCA_mpi_yield_when_idle", "1");
  // Whatever a killed run would leave in /tmp or /dev/shm goes where it vanishes with the lab.
  set_variable("TMPDIR", lab_folder);
  for (const char* component : {"btl_vader", "osc_sm", "osc_rdma"}) {
    set_variable(fmt::format("OMPI_MCA_{}_backing_directory", component), lab_folder);
  }
}

}  // namespace

void require_open_mpi() {
  const std::string version = run_tool({"mpirun", "--version"});
  if (version.find("Open MPI") == std::string::npos &&
      version.find("OpenRTE") == std::string::npos) {
    throw InputError(fmt::format("the lab needs Open MPI, but {} is '{}'", find_program("mpirun"),
                                 split(version, '\n')[0]));
  }
}

ProgramCall prepare_mpirun(const Cluster& cluster, const ProgramCall& program) {
  configure_launcher();
  configure_transport(cluster);
  std::vector<std::string> slots;
  for (int node = 0; node < cluster.nodes(); ++node) {
    slots.push_back(fmt::format("{}:{}", node_host(node), cluster.ranks_per_node));
  }
  ProgramCall command{"mpirun",    "--allow-run-as-root",
                      "--host",    join(slots, ","),
                      "-np",       std::to_string(cluster.ranks),
                      "--map-by",  "slot",
                      "--bind-to", "none"};
  command.insert(command.end(), program.begin(), program.end());
  return command;
}

}  // namespace collbench
