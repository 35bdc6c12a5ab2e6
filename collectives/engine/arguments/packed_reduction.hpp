#pragma once

#include "collectives/engine/arguments/datatypes.hpp"
#include "collectives/runtime/mpi/handles.hpp"

namespace collbench {

// Stands in for a user's operation on a type with gaps, so that plans can combine packed data.
// Several can be in use at once, by any threads.
class PackedReduction {
 public:
  PackedReduction(MPI_Datatype type, const TypeShape& shape, MPI_Op op, bool commutative);
  PackedReduction(const PackedReduction&) = delete;
  PackedReduction& operator=(const PackedReduction&) = delete;

  MPI_Datatype type() const { return packed_type_.get(); }
  MPI_Op op() const { return packed_op_.get(); }
  // Throws what could not be thrown through the MPI library.
  void check() const;

 private:
  static void apply(void* left, void* right, int* count, MPI_Datatype* packed_type);
  void combine_unpacked(const std::byte* left, std::byte* right, int count) const;

  MPI_Datatype user_type_;
  TypeShape shape_;
  MPI_Op user_op_;
  OwnedType packed_type_;
  OwnedOp packed_op_;
  int error_ = MPI_SUCCESS;
};

}  // namespace collbench
