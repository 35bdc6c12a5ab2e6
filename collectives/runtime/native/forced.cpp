#include "collectives/runtime/native/forced.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/control_variable.hpp"

namespace collbench {

bool ForcedAlgorithm::is_among(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name) != names.end();
}

std::vector<ForcedAlgorithm> all_forced_algorithms() {
  std::vector<ForcedAlgorithm> all;
  for (const Collective collective : all_collectives()) {
    std::ranges::move(forced_algorithms(collective), std::back_inserter(all));
  }
  return all;
}

#ifndef OPEN_MPI
OmpiSettings ompi_settings() {
  return {};
}
#endif

#ifndef COLLBENCH_CAN_FORCE
std::vector<ForcedAlgorithm> forced_algorithms(Collective /*collective*/) {
  return {};
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& /*algorithm*/, Bytes /*segment*/,
                                      int /*fanout*/, const Problem& /*problem*/,
                                      const Communicator& /*communicator*/) {
  throw Unsupported("needs Open MPI or MPICH");
}
#endif

}  // namespace collbench
