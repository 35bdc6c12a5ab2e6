// Tuned collectives for MPI programs. The manual is docs/applications.md.
//
// Calls take MPI's arguments and give MPI's results. Errors go to the communicator's error
// handler and are returned as MPI codes. All ranks must make a call through collbench, or none.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>

namespace collbench {

int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);
int gather(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
           MPI_Datatype type, int root, MPI_Comm comm);
int gatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
            const int* counts, const int* displacements, MPI_Datatype type, int root,
            MPI_Comm comm);
int reduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm);
int allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm);
int alltoallv(const void* input, const int* send_counts, const int* send_displacements,
              MPI_Datatype send_type, void* output, const int* counts, const int* displacements,
              MPI_Datatype type, MPI_Comm comm);

// One call, planned once and run often. Making one and running it are collective; destroying it
// is not. Counts and displacements are copied. Buffers, types and the operation must stay valid.
class PlannedCall {
 public:
  static PlannedCall bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);
  static PlannedCall gather(const void* input, int send_count, MPI_Datatype send_type, void* output,
                            int count, MPI_Datatype type, int root, MPI_Comm comm);
  static PlannedCall gatherv(const void* input, int send_count, MPI_Datatype send_type,
                             void* output, const int* counts, const int* displacements,
                             MPI_Datatype type, int root, MPI_Comm comm);
  static PlannedCall reduce(const void* input, void* output, int count, MPI_Datatype type,
                            MPI_Op op, int root, MPI_Comm comm);
  static PlannedCall allreduce(const void* input, void* output, int count, MPI_Datatype type,
                               MPI_Op op, MPI_Comm comm);
  static PlannedCall alltoallv(const void* input, const int* send_counts,
                               const int* send_displacements, MPI_Datatype send_type, void* output,
                               const int* counts, const int* displacements, MPI_Datatype type,
                               MPI_Comm comm);

  PlannedCall(PlannedCall&&) noexcept;
  PlannedCall& operator=(PlannedCall&&) noexcept;
  ~PlannedCall();

  // Returns MPI_ERR_COMM once the communicator has been freed.
  int run();
  // As `collbench list` names it. Empty from a change of settings or speeds until the next run.
  std::string variant() const;

 private:
  class Bound;
  explicit PlannedCall(std::unique_ptr<Bound> bound);

  std::unique_ptr<Bound> bound_;
};

struct Options {
  // Written by `collbench tune`. With neither this nor `force`, the cost model chooses.
  std::string tuning_file;
  // "bcast=chain:segment=8K,reduce=binomial"
  std::string force;
  // Plan anew when a link's speed changes during the run.
  bool adapt = false;
  // Print at MPI_Finalize what was handled. Only for MPI_COMM_WORLD.
  bool report = false;
};

// Collective. Drops the communicator's plans, and measures the speeds again unless a tuning file
// gives them. MPI_COMM_WORLD's options also go to communicators whose first call comes later.
// False if the options were refused: rank 0 has said why, and calls go to the MPI library.
bool reconfigure(MPI_Comm comm, const Options& options);
// The same with COLLBENCH_TUNING, COLLBENCH_FORCE, COLLBENCH_ADAPT and COLLBENCH_REPORT.
bool reconfigure(MPI_Comm comm);

// What has become of a communicator's calls so far.
struct Statistics {
  std::int64_t handled = 0;
  std::int64_t passed_on = 0;
  std::int64_t plans_made = 0;
  std::int64_t adaptations = 0;
  std::int64_t cached_plans = 0;
  std::int64_t cached_bytes = 0;
};

Statistics statistics(MPI_Comm comm);

}  // namespace collbench
