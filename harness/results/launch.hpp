#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Where and how a result came about.
struct Launch {
  std::string id;
  std::string command;
  std::string started;
  std::string mpi_version;
  std::map<std::string, std::string> mpi_settings;
  // Per rank.
  std::vector<std::string> hosts;
  std::vector<std::string> binding;
  std::string cpu_model;
  std::string node_kind;
  bool oversubscribed = false;
};

// Quoted where a shell needs that.
std::string shell_word(const std::string& word);

// Without MPI: its id, command, start and CPU.
Launch describe_launch(const std::vector<std::string>& arguments);
// Collective; complete on rank 0.
Launch describe_launch(const Communicator& ranks, const std::vector<std::string>& arguments);

// The hosts of these ranks, each once.
std::vector<std::string> distinct_hosts(const std::vector<Rank>& ranks,
                                        const std::vector<std::string>& hosts);

// The commit that this program was built from, or "unknown".
const char* built_from_commit();

}  // namespace collbench
