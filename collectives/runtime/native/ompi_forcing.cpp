// Open MPI reads its settings when a communicator is made, and keeps them with it.

#include <algorithm>
#include <cstdio>
#include <deque>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/native/control_variable.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/runtime/native/native.hpp"

#ifdef OPEN_MPI

namespace collbench {
namespace {

std::string setting_name(Collective collective) {
  return "coll_tuned_" + name_of(collective) + "_algorithm";
}

bool takes_segment(const ForcedAlgorithm& algorithm) {
  if (algorithm.collective == Collective::gather) {
    return algorithm.name == "linear_sync";
  }
  return algorithm.collective != Collective::scatter &&
         algorithm.is_among({"chain", "pipeline", "split_binary_tree", "binary_tree", "binary",
                             "binomial", "knomial", "in-order_binary", "segmented_ring"});
}

// Its other components, which have one algorithm each for what they serve.
std::vector<ForcedAlgorithm> components_for(Collective collective) {
  constexpr std::pair<const char*, std::string_view> components[] = {
      {"adapt", " bcast reduce "},
      {"han", " allgather allreduce barrier bcast gather reduce scatter "},
      {"sm", " allreduce barrier bcast reduce "},
      {"ucc",
       " allgather allgatherv allreduce alltoall alltoallv barrier bcast gather gatherv reduce "
       "reduce_scatter reduce_scatter_block scatter scatterv "},
      {"xhc", " allreduce barrier bcast reduce "}};
  std::vector<ForcedAlgorithm> found;
  for (const auto& [name, served] : components) {
    const std::string prefix = std::string{"coll_"} + name;
    if (OMPI_MAJOR_VERSION >= 5 && served.find(" " + name_of(collective) + " ") != served.npos &&
        ControlVariable{prefix + "_priority"}.exists()) {
      const ControlVariable enabled{prefix + "_enable"};
      found.push_back({.collective = collective,
                       .name = name,
                       .needs_own_launch = enabled.exists() && enabled.number() == 0,
                       .origin = ForcedAlgorithm::Origin::ompi_component});
    }
  }
  return found;
}

Communicator force(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                   const Communicator& parent) {
  const bool is_tuned = algorithm.origin == ForcedAlgorithm::Origin::ompi_tuned;
  const std::string name = setting_name(algorithm.collective);
  std::deque<ControlVariable> settings;
  if (is_tuned) {
    settings.emplace_back(name).set(algorithm.id);
  }
  if (segment > 0) {
    settings.emplace_back(name + "_segmentsize").set(to_count(segment));
  }
  if (fanout > 0) {
    settings.emplace_back(name + "_chain_fanout").set(fanout);
  }
  MPI_Info info = MPI_INFO_NULL;
  PMPI_Info_create(&info);
  const OwnedInfo hints{info};
  // Other components may outrank it, as `han` does across nodes from Open MPI 5.
  const std::string preference = is_tuned ? "tuned,^han" : algorithm.name;
  PMPI_Info_set(info, "ompi_comm_coll_preference", preference.c_str());
  return parent.private_copy(info);
}

// Plans that force the same share a communicator, since each takes one of MPI's context ids.
struct LastForced {
  // A program's rules may name several algorithms, but a process may hold only a few communicators.
  static constexpr std::size_t kept = 6;

  struct Copy {
    std::tuple<Collective, std::string, Bytes, int> settings;
    std::shared_ptr<const Communicator> communicator;
  };
  std::deque<Copy> copies;
};

std::shared_ptr<const Communicator> forced_copy(const ForcedAlgorithm& algorithm, Bytes segment,
                                                int fanout, const Communicator& parent) {
  auto& copies = parent.attachment<LastForced>().copies;
  const std::tuple settings{algorithm.collective, algorithm.name, segment, fanout};
  if (const auto known = std::ranges::find(copies, settings, &LastForced::Copy::settings);
      known != copies.end()) {
    return known->communicator;
  }
  if (copies.size() == LastForced::kept) {
    copies.pop_front();
  }
  copies.push_back(
      {settings, std::make_shared<Communicator>(force(algorithm, segment, fanout, parent))});
  return copies.back().communicator;
}

class Forced final : public Runnable {
 public:
  Forced(const Problem& problem, std::shared_ptr<const Communicator> communicator)
      : communicator_{std::move(communicator)}, native_{make_native(problem, *communicator_)} {}

  void run(const Call& call) override { native_->run(call); }

 private:
  std::shared_ptr<const Communicator> communicator_;
  std::unique_ptr<Runnable> native_;
};

}  // namespace

OmpiSettings ompi_settings() {
  OmpiSettings settings;
  char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  PMPI_Get_library_version(library, &length);
  auto& [series, feature, fix] = settings.version;
  std::sscanf(library, "%*[^0-9]%d.%d.%d", &series, &feature, &fix);
  // The others either serve no ordinary communicator, or hand each call on to the next.
  for (const std::string name : {"tuned", "acoll", "adapt", "basic", "fca", "han", "hcoll",
                                 "portals4", "sm", "ucc", "xhc"}) {
    const ControlVariable priority{"coll_" + name + "_priority"};
    const ControlVariable enabled{"coll_" + name + "_enable"};
    if (priority.exists() && (!enabled.exists() || enabled.number() != 0)) {
      settings.priorities[name] = priority.number();
    }
  }
  if (const ControlVariable file{"coll_tuned_dynamic_rules_filename"}; file.exists()) {
    settings.rules_file = file.text();
  }
  return settings;
}

std::vector<ForcedAlgorithm> forced_algorithms(Collective collective) {
  std::vector<ForcedAlgorithm> algorithms;
  if (const ControlVariable setting{setting_name(collective)}; setting.exists()) {
    for (const auto& [name, id] : setting.choices()) {
      if (id != 0) {
        ForcedAlgorithm algorithm{collective, name, id};
        algorithm.takes_segment = takes_segment(algorithm);
        algorithm.takes_fanout = name == "chain";
        algorithm.needs_own_launch = setting.is_fixed_at_launch() && setting.number() != id;
        algorithms.push_back(algorithm);
      }
    }
  }
  std::ranges::move(components_for(collective), std::back_inserter(algorithms));
  return algorithms;
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                                      const Problem& problem, const Communicator& communicator) {
  if (communicator.is_borrowed() && !suits_applications(algorithm)) {
    throw Unsupported("is only for benchmarks");
  }
  return std::make_unique<Forced>(problem, forced_copy(algorithm, segment, fanout, communicator));
}

}  // namespace collbench

#endif
