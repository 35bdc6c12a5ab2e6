#include <collbench/collbench.hpp>

#include "collectives/engine/registry.hpp"

namespace collbench {
namespace {

[[gnu::noinline]] void finish_started_on(MPI_Comm comm) {
  if (const std::shared_ptr<Engine> engine = existing_engine(comm)) {
    engine->finish_started();
  }
}

[[gnu::always_inline]] inline int serve_blocking(const Arguments& call) {
  if (StartedCall::is_any_in_flight()) [[unlikely]] {
    finish_started_on(call.comm);
  }
  return serve(call);
}

bool configure_guarded(MPI_Comm comm, const Settings& settings) {
  bool accepted = false;
  guarded(comm, [&] {
    finish_started_on(comm);
    accepted = configure(comm, settings);
    return MPI_SUCCESS;
  });
  return accepted;
}

}  // namespace

int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_blocking(bcast_arguments(buffer, count, type, root, comm));
}

int gather(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
           MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_blocking(
      gather_arguments(input, send_count, send_type, output, count, type, root, comm));
}

int gatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
            const int* counts, const int* displacements, MPI_Datatype type, int root,
            MPI_Comm comm) {
  return serve_blocking(gatherv_arguments(input, send_count, send_type, output, counts,
                                          displacements, type, root, comm));
}

int reduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm) {
  return serve_blocking(reduce_arguments(input, output, count, type, op, root, comm));
}

int allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm) {
  return serve_blocking(allreduce_arguments(input, output, count, type, op, comm));
}

int alltoallv(const void* input, const int* send_counts, const int* send_displacements,
              MPI_Datatype send_type, void* output, const int* counts, const int* displacements,
              MPI_Datatype type, MPI_Comm comm) {
  return serve_blocking(alltoallv_arguments(input, send_counts, send_displacements, send_type,
                                            output, counts, displacements, type, comm));
}

int scatter(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
            MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_blocking(
      scatter_arguments(input, send_count, send_type, output, count, type, root, comm));
}

int scatterv(const void* input, const int* send_counts, const int* send_displacements,
             MPI_Datatype send_type, void* output, int count, MPI_Datatype type, int root,
             MPI_Comm comm) {
  return serve_blocking(scatterv_arguments(input, send_counts, send_displacements, send_type,
                                           output, count, type, root, comm));
}

int allgather(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
              MPI_Datatype type, MPI_Comm comm) {
  return serve_blocking(
      allgather_arguments(input, send_count, send_type, output, count, type, comm));
}

int allgatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
               const int* counts, const int* displacements, MPI_Datatype type, MPI_Comm comm) {
  return serve_blocking(allgatherv_arguments(input, send_count, send_type, output, counts,
                                             displacements, type, comm));
}

int alltoall(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
             MPI_Datatype type, MPI_Comm comm) {
  return serve_blocking(
      alltoall_arguments(input, send_count, send_type, output, count, type, comm));
}

int alltoallw(const void* input, const int* send_counts, const int* send_displacements,
              const MPI_Datatype* send_types, void* output, const int* counts,
              const int* displacements, const MPI_Datatype* types, MPI_Comm comm) {
  return serve_blocking(alltoallw_arguments(input, send_counts, send_displacements, send_types,
                                            output, counts, displacements, types, comm));
}

int reduce_scatter(const void* input, void* output, const int* counts, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm) {
  return serve_blocking(reduce_scatter_arguments(input, output, counts, type, op, comm));
}

int reduce_scatter_block(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
                         MPI_Comm comm) {
  return serve_blocking(reduce_scatter_block_arguments(input, output, count, type, op, comm));
}

bool reconfigure(MPI_Comm comm, const Options& options) {
  Settings settings = Settings::from_environment(Idle::choose);
  settings.tuning_file = options.tuning_file;
  settings.force = options.force;
  settings.adapt = options.adapt ? "1" : "";
  settings.report = options.report ? "1" : "";
  return configure_guarded(comm, settings);
}

bool reconfigure(MPI_Comm comm) {
  return configure_guarded(comm, Settings::from_environment(Idle::choose));
}

Statistics statistics(MPI_Comm comm) {
  const CallCounts counts = counts_on(comm);
  Statistics sums{.adaptations = counts.adaptations};
  if (const std::shared_ptr<const Engine> engine = existing_engine(comm)) {
    sums.cached_plans = std::ssize(engine->cache());
    sums.cached_bytes = engine->cache().bytes();
  }
  for (const Collective collective : library_collectives()) {
    const CallCounts::Line& line = counts.lines[collective];
    sums.handled += line.handled;
    sums.passed_on += line.passed_on();
    sums.plans_made += line.plans;
  }
  return sums;
}

}  // namespace collbench
