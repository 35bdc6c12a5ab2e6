#include "collectives/engine/arguments/packed_reduction.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "collectives/engine/errors.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {
namespace {

// MPI gives an operation no pointer of its own, so it finds one on the packed type.
int reduction_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr);
    return made;
  }();
  return key;
}

OwnedType bytes_as_one(Bytes size) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(PMPI_Type_contiguous(to_count(size), MPI_BYTE, &type));
  return commit(type);
}

// Room for elements as the user's operation expects to find them.
class Unpacked {
 public:
  Unpacked(const TypeShape& shape, int count) {
    constexpr Bytes alignment = alignof(std::max_align_t);
    const Bytes last = (count - 1) * shape.extent;
    const Bytes lowest = (shape.first_byte + std::min(last, Bytes{0})) & -alignment;
    memory_.reset(new std::byte[shape.reach + std::abs(last) + alignment]);
    origin_ = reinterpret_cast<std::uintptr_t>(memory_.get()) - lowest;
  }

  void* origin() const { return reinterpret_cast<void*>(origin_); }

 private:
  std::unique_ptr<std::byte[]> memory_;
  std::uintptr_t origin_;
};

}  // namespace

PackedReduction::PackedReduction(MPI_Datatype type, const TypeShape& shape, MPI_Op op,
                                 bool commutative)
    : user_type_{type},
      shape_{shape},
      user_op_{op},
      packed_type_{bytes_as_one(shape.size)},
      packed_op_{create_op(apply, commutative)} {
  check_mpi(PMPI_Type_set_attr(packed_type_.get(), reduction_key(), this));
}

void PackedReduction::check() const {
  check_mpi(error_);
}

void PackedReduction::apply(void* left, void* right, int* count, MPI_Datatype* packed_type) {
  PackedReduction* reduction = nullptr;
  int found = 0;
  PMPI_Type_get_attr(*packed_type, reduction_key(), static_cast<void*>(&reduction), &found);
  try {
    reduction->combine_unpacked(static_cast<std::byte*>(left), static_cast<std::byte*>(right),
                                *count);
  } catch (const std::exception& error) {
    reduction->error_ = error_code_of(error);
  }
}

void PackedReduction::combine_unpacked(const std::byte* left, std::byte* right, int count) const {
  if (count == 0) {
    return;
  }
  const Bytes size = count * shape_.size;
  const Unpacked one{shape_, count};
  const Unpacked other{shape_, count};
  unpack(left, size, one.origin(), count, user_type_);
  unpack(right, size, other.origin(), count, user_type_);
  check_mpi(PMPI_Reduce_local(one.origin(), other.origin(), count, user_type_, user_op_));
  pack(other.origin(), count, user_type_, size, right);
}

}  // namespace collbench
