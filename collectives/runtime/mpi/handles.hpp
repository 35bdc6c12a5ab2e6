#pragma once

#include <mpi.h>

#include <optional>
#include <utility>

#include "collectives/base/units.hpp"

namespace collbench {

inline bool has_mpi_ended() {
  int ended = 0;
  PMPI_Finalized(&ended);
  return ended != 0;
}

// Frees an MPI handle when it goes out of scope, unless MPI_Finalize has done so.
template <class Handle, int (*Free)(Handle*)>
class Owned {
 public:
  explicit Owned(Handle handle) : handle_{handle} {}
  Owned(Owned&& other) noexcept : handle_{std::exchange(other.handle_, std::nullopt)} {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ && !has_mpi_ended()) {
      Free(&*handle_);
    }
  }

  Handle get() const { return *handle_; }

 private:
  std::optional<Handle> handle_;
};

using OwnedType = Owned<MPI_Datatype, PMPI_Type_free>;
using OwnedOp = Owned<MPI_Op, PMPI_Op_free>;
using OwnedInfo = Owned<MPI_Info, PMPI_Info_free>;

inline OwnedType commit(MPI_Datatype type) {
  PMPI_Type_commit(&type);
  return OwnedType{type};
}

// One element of this many bytes, for sizes that MPI's int counts cannot hold.
OwnedType run_of_bytes(Bytes size);

inline OwnedOp create_op(MPI_User_function* function, bool commutative) {
  MPI_Op op = MPI_OP_NULL;
  PMPI_Op_create(function, commutative ? 1 : 0, &op);
  return OwnedOp{op};
}

}  // namespace collbench
