#include <collbench/collbench.hpp>

#include "collectives/api/bound_call.hpp"
#include "collectives/engine/arguments/mpi_signatures.hpp"

namespace collbench {

PlannedCall::PlannedCall(std::unique_ptr<Bound> bound) : bound_{std::move(bound)} {}
PlannedCall::PlannedCall(PlannedCall&&) noexcept = default;
PlannedCall& PlannedCall::operator=(PlannedCall&&) noexcept = default;
PlannedCall::~PlannedCall() = default;

int PlannedCall::run() {
  return bound_ ? bound_->run() : MPI_ERR_ARG;
}

int PlannedCall::start() {
  return bound_ ? bound_->start() : MPI_ERR_ARG;
}

bool PlannedCall::test() {
  return !bound_ || bound_->test();
}

int PlannedCall::wait() {
  return bound_ ? bound_->wait() : MPI_ERR_ARG;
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

PlannedCall PlannedCall::scatter(const void* input, int send_count, MPI_Datatype send_type,
                                 void* output, int count, MPI_Datatype type, int root,
                                 MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      scatter_arguments(input, send_count, send_type, output, count, type, root, comm))};
}

PlannedCall PlannedCall::scatterv(const void* input, const int* send_counts,
                                  const int* send_displacements, MPI_Datatype send_type,
                                  void* output, int count, MPI_Datatype type, int root,
                                  MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(scatterv_arguments(
      input, send_counts, send_displacements, send_type, output, count, type, root, comm))};
}

PlannedCall PlannedCall::allgather(const void* input, int send_count, MPI_Datatype send_type,
                                   void* output, int count, MPI_Datatype type, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      allgather_arguments(input, send_count, send_type, output, count, type, comm))};
}

PlannedCall PlannedCall::allgatherv(const void* input, int send_count, MPI_Datatype send_type,
                                    void* output, const int* counts, const int* displacements,
                                    MPI_Datatype type, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(allgatherv_arguments(
      input, send_count, send_type, output, counts, displacements, type, comm))};
}

PlannedCall PlannedCall::alltoall(const void* input, int send_count, MPI_Datatype send_type,
                                  void* output, int count, MPI_Datatype type, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      alltoall_arguments(input, send_count, send_type, output, count, type, comm))};
}

PlannedCall PlannedCall::alltoallw(const void* input, const int* send_counts,
                                   const int* send_displacements, const MPI_Datatype* send_types,
                                   void* output, const int* counts, const int* displacements,
                                   const MPI_Datatype* types, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      alltoallw_arguments(input, send_counts, send_displacements, send_types, output, counts,
                          displacements, types, comm))};
}

PlannedCall PlannedCall::reduce_scatter(const void* input, void* output, const int* counts,
                                        MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return PlannedCall{
      std::make_unique<Bound>(reduce_scatter_arguments(input, output, counts, type, op, comm))};
}

PlannedCall PlannedCall::reduce_scatter_block(const void* input, void* output, int count,
                                              MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return PlannedCall{std::make_unique<Bound>(
      reduce_scatter_block_arguments(input, output, count, type, op, comm))};
}

}  // namespace collbench
