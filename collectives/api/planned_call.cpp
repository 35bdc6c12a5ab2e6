#include <collbench/collbench.hpp>
#include <list>

#include "collectives/engine/registry.hpp"

namespace collbench {

// The plan itself stays with the engine, which must be able to drop it with the communicator.
class PlannedCall::Bound {
 public:
  explicit Bound(const Arguments& call) : call_{call} {
    error_ = guarded(call.comm, [&] {
      const std::shared_ptr<Engine> engine = engine_of(call.comm);
      if (!engine) {
        return MPI_ERR_COMM;
      }
      copy_counts();
      engine_ = engine;
      engine->pin(this, call_);
      return MPI_SUCCESS;
    });
  }
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;
  ~Bound() {
    if (const auto engine = engine_.lock()) {
      engine->unpin(this);
    }
  }

  int run() {
    const auto engine = engine_.lock();
    if (!engine || error_ != MPI_SUCCESS) {
      return engine ? error_ : MPI_ERR_COMM;
    }
    return guarded(call_.comm, [&] {
      return complete(engine->run_pinned(this, call_), *engine,
                      [&] { return call_library(call_); });
    });
  }

  std::string variant() const {
    const auto engine = engine_.lock();
    return engine ? engine->pinned_variant(this) : "";
  }

 private:
  // Lists that MPI ignores on this rank are not read.
  void copy_counts() {
    int inter = 0;
    int peers = 0;
    Rank rank = 0;
    check_mpi(PMPI_Comm_test_inter(call_.comm, &inter));
    check_mpi((inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(call_.comm, &peers));
    check_mpi(PMPI_Comm_rank(call_.comm, &rank));
    const auto copy = [&](Side& side) {
      for (const int** list : {&side.counts, &side.displacements}) {
        if (*list != nullptr) {
          *list = lists_.emplace_back(*list, *list + peers).data();
        }
      }
    };
    if (!call_.in_place()) {
      copy(call_.send);
    }
    if (!has_root(call_.collective) || call_.root == (inter != 0 ? MPI_ROOT : rank)) {
      copy(call_.receive);
    }
  }

  Arguments call_;
  std::list<std::vector<int>> lists_;
  std::weak_ptr<Engine> engine_;
  int error_ = MPI_SUCCESS;
};

PlannedCall::PlannedCall(std::unique_ptr<Bound> bound) : bound_{std::move(bound)} {}
PlannedCall::PlannedCall(PlannedCall&&) noexcept = default;
PlannedCall& PlannedCall::operator=(PlannedCall&&) noexcept = default;
PlannedCall::~PlannedCall() = default;

int PlannedCall::run() {
  return bound_ ? bound_->run() : MPI_ERR_ARG;
}

std::string PlannedCall::variant() const {
  return bound_ ? bound_->variant() : "";
}

PlannedCall PlannedCall::bcast(void* buffer, int count, MPI_Datatype type, int root,
                               MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(bcast_arguments(buffer, count, type, root, comm))};
}

PlannedCall PlannedCall::gather(const void* input, int send_count, MPI_Datatype send_type,
                                void* output, int count, MPI_Datatype type, int root,
                                MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      gather_arguments(input, send_count, send_type, output, count, type, root, comm))};
}

PlannedCall PlannedCall::gatherv(const void* input, int send_count, MPI_Datatype send_type,
                                 void* output, const int* counts, const int* displacements,
                                 MPI_Datatype type, int root, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(gatherv_arguments(
      input, send_count, send_type, output, counts, displacements, type, root, comm))};
}

PlannedCall PlannedCall::reduce(const void* input, void* output, int count, MPI_Datatype type,
                                MPI_Op op, int root, MPI_Comm comm) {
  return PlannedCall{
      std::make_unique<Bound>(reduce_arguments(input, output, count, type, op, root, comm))};
}

PlannedCall PlannedCall::allreduce(const void* input, void* output, int count, MPI_Datatype type,
                                   MPI_Op op, MPI_Comm comm) {
  return PlannedCall{
      std::make_unique<Bound>(allreduce_arguments(input, output, count, type, op, comm))};
}

PlannedCall PlannedCall::alltoallv(const void* input, const int* send_counts,
                                   const int* send_displacements, MPI_Datatype send_type,
                                   void* output, const int* counts, const int* displacements,
                                   MPI_Datatype type, MPI_Comm comm) {
  return PlannedCall{
      std::make_unique<Bound>(alltoallv_arguments(input, send_counts, send_displacements, send_type,
                                                  output, counts, displacements, type, comm))};
}

}  // namespace collbench
