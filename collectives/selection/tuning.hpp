#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/schedule/problem.hpp"
#include "collectives/selection/traffic_shape.hpp"

namespace collbench {

// Which variant to take for some calls of a collective. What is left empty matches every call.
struct Rule {
  Collective collective = Collective::bcast;
  // Sizes as rule_size counts them.
  Bytes from = 0;
  std::optional<Bytes> below;
  // The root's speed class, counted from 1 for the fastest.
  std::optional<int> root_class;
  // The name is for people: calls are matched by their shape.
  std::string pattern;
  std::optional<TrafficShape> shape;
  // As on the command line: "knomial:radix=8".
  std::string variant;
  // For where `variant` cannot run, as a native-NAME cannot under MPI_THREAD_MULTIPLE.
  std::string otherwise;
  // Counted from 1 in Tuning::communicators. Without it, the rule is for all the platform's ranks.
  std::optional<int> communicators;

  bool operator==(const Rule&) const = default;
};

// The preload also handles a barrier, but only if a file lists it or a variant is forced.
constexpr bool can_be_steered(Collective collective) {
  return is_in_library(collective) || !has_size(collective);
}
const std::vector<Collective>& steerable_collectives();

// Communicators that a program calls at once. Each lists the platform's ranks in its own order.
using CommunicatorSet = std::vector<std::vector<Rank>>;

// What `collbench tune` found, and where.
struct Tuning {
  Platform platform;
  // Each node's name, or empty.
  std::vector<std::string> hosts;
  // The first that matches a call decides.
  std::vector<Rule> rules;
  // A JSON object with what `tune --resume` needs. Empty once the tuning is finished.
  std::string unfinished;
  // The calls of an application that it steers, by a rule or else by the model. The file lists
  // them, so that it does not come to steer those that a later release serves.
  std::vector<Collective> steers = library_collectives();
  std::vector<CommunicatorSet> communicators;
  // Where no rule applies the model chooses, or else the call is left to the MPI library.
  bool asks_model = true;
  // The rules of version 1 hold only for the tuned rank count, and force none of Open MPI's
  // algorithms in an application.
  int version = 2;

  bool operator==(const Tuning&) const = default;
};

// JSON with a line per rule, which parse_tuning reads back exactly.
std::string format_tuning(const Tuning& tuning);

// Both throw InputError, which names the origin or path and the field at fault.
Tuning parse_tuning(std::string_view json, const std::string& origin);
Tuning read_tuning(const std::string& path);
// Collective. Only rank 0 reads the file; all get the same tuning or the same InputError.
Tuning share_tuning(const std::string& path, const Communicator& ranks);

// Collective: the platform of this job, as fit_platform works it out. Throws InputError on all
// ranks if the tuning was made for another kind of node.
Platform fit_tuning(const Tuning& tuning, const Communicator& world);

// A node whose host the tuning knows has that host's speeds. If it knows none but the ranks lie on
// the nodes as they did, each rank has the speeds that it had. Other nodes are taken to be typical.
Platform fit_platform(const Tuning& tuning, const std::vector<int>& node_of_rank,
                      const std::vector<std::string>& host_of_node);

// What a communicator of these ranks of the job plans for. If the tuning says that it is called at
// once with others, it has only its part of the links that they share.
Platform platform_of_communicator(const Tuning& tuning, const Platform& job,
                                  const std::vector<Rank>& members);

// Whether an application that follows the file needs a ForcingSession. False for a bad file.
bool forces_library_algorithms(const std::string& path);

// Collective: the host name at each of these ranks, which are in rising order.
std::vector<std::string> host_names(const Communicator& ranks, const std::vector<Rank>& wanted);

}  // namespace collbench
