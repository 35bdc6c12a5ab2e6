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
int scatter(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
            MPI_Datatype type, int root, MPI_Comm comm);
int scatterv(const void* input, const int* send_counts, const int* send_displacements,
             MPI_Datatype send_type, void* output, int count, MPI_Datatype type, int root,
             MPI_Comm comm);
int allgather(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
              MPI_Datatype type, MPI_Comm comm);
int allgatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
               const int* counts, const int* displacements, MPI_Datatype type, MPI_Comm comm);
int alltoall(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
             MPI_Datatype type, MPI_Comm comm);
int alltoallw(const void* input, const int* send_counts, const int* send_displacements,
              const MPI_Datatype* send_types, void* output, const int* counts,
              const int* displacements, const MPI_Datatype* types, MPI_Comm comm);
int reduce_scatter(const void* input, void* output, const int* counts, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm);
int reduce_scatter_block(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
                         MPI_Comm comm);

// One call, planned once and run often. Making one and running it are collective; destroying it
// is not. Lists are copied. Buffers, types and the operation must stay valid. As in MPI, only one
// thread at a time may use the calls of one communicator.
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
  static PlannedCall scatter(const void* input, int send_count, MPI_Datatype send_type,
                             void* output, int count, MPI_Datatype type, int root, MPI_Comm comm);
  static PlannedCall scatterv(const void* input, const int* send_counts,
                              const int* send_displacements, MPI_Datatype send_type, void* output,
                              int count, MPI_Datatype type, int root, MPI_Comm comm);
  static PlannedCall allgather(const void* input, int send_count, MPI_Datatype send_type,
                               void* output, int count, MPI_Datatype type, MPI_Comm comm);
  static PlannedCall allgatherv(const void* input, int send_count, MPI_Datatype send_type,
                                void* output, const int* counts, const int* displacements,
                                MPI_Datatype type, MPI_Comm comm);
  static PlannedCall alltoall(const void* input, int send_count, MPI_Datatype send_type,
                              void* output, int count, MPI_Datatype type, MPI_Comm comm);
  static PlannedCall alltoallw(const void* input, const int* send_counts,
                               const int* send_displacements, const MPI_Datatype* send_types,
                               void* output, const int* counts, const int* displacements,
                               const MPI_Datatype* types, MPI_Comm comm);
  static PlannedCall reduce_scatter(const void* input, void* output, const int* counts,
                                    MPI_Datatype type, MPI_Op op, MPI_Comm comm);
  static PlannedCall reduce_scatter_block(const void* input, void* output, int count,
                                          MPI_Datatype type, MPI_Op op, MPI_Comm comm);

  PlannedCall(PlannedCall&&) noexcept;
  PlannedCall& operator=(PlannedCall&&) noexcept;
  // Waits for a call that is in flight.
  ~PlannedCall();

  // Returns MPI_ERR_COMM once the communicator has been freed.
  int run();

  // As `run`, but it returns before the call is done. All ranks must start a communicator's calls
  // in one order, and may wait for them in any. Starting or running one that is still in flight is
  // the error MPI_ERR_REQUEST.
  //
  // Calls in flight advance in `start`, `test` and `wait` of any PlannedCall, and a blocking call
  // of collbench first finishes those of its communicator. They need not advance in MPI's
  // functions.
  int start();
  // True once the call has ended, or if none was started.
  bool test();
  // Returns the call's code, also after `test` has seen it end.
  int wait();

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
