#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/native/ompi_settings.hpp"
#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"

// Open MPI's and MPICH's own algorithms, forced one by one through the MPI tool interface.
namespace collbench {

// Keeps the tool interface open. Make one before MPI_Init and destroy it before MPI_Finalize;
// without one, or on another MPI, there are no forced algorithms.
class ForcingSession {
 public:
  ForcingSession();
  ForcingSession(const ForcingSession&) = delete;
  ForcingSession& operator=(const ForcingSession&) = delete;
  ~ForcingSession();
};

struct ForcedAlgorithm {
  // Open MPI has its usual algorithms in the component `tuned`.
  enum class Origin { ompi_tuned, ompi_component, mpich };

  Collective collective;
  // The library's name and number for it.
  std::string name;
  int id = 0;
  bool takes_segment = false;
  bool takes_fanout = false;
  // Its setting cannot be changed while MPI runs, and this launch has another.
  bool needs_own_launch = false;
  Origin origin = Origin::ompi_tuned;

  bool is_among(std::initializer_list<std::string_view> names) const;
};

std::vector<ForcedAlgorithm> forced_algorithms(Collective collective);
std::vector<ForcedAlgorithm> all_forced_algorithms();

// Of this process. Empty without a session, or on another MPI.
OmpiSettings ompi_settings();

// Whether a reduction by it is right for a non-commutative operation.
bool keeps_rank_order(const ForcedAlgorithm& algorithm);

// Open MPI's other components set up more than the preload can count, so they are only benchmarked.
bool suits_applications(const ForcedAlgorithm& algorithm);

// What the library demands before it runs the algorithm.
bool needs_predefined_operation(const ForcedAlgorithm& algorithm);
bool needs_shared_and_separate_nodes(const ForcedAlgorithm& algorithm);

// Throws Unsupported where the algorithm would fail or give a wrong result, or the library would
// run another in its place.
void require_forcible(const ForcedAlgorithm& algorithm, Bytes segment, const Problem& problem,
                      const Platform& platform);

// For what require_forcible accepts. A segment or fanout of 0 leaves the library's setting alone.
std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                                      const Problem& problem, const Communicator& communicator);

}  // namespace collbench
