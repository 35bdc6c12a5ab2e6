#pragma once

#include <cstddef>

#include "collectives/base/units.hpp"
#include "collectives/runtime/executor/kernels.hpp"
#include "collectives/runtime/runnable.hpp"

namespace collbench {

// Applies a call's operation: with a kernel of ours where there is one, else through MPI.
class Combiner {
 public:
  explicit Combiner(Bytes element_size) : element_size_{element_size} {}

  // Costs two comparisons when the type and operation are those of the call before.
  void select(const Call& call) {
    if (call.type != type_ || call.op != op_) [[unlikely]] {
      type_ = call.type;
      op_ = call.op;
      kernel_ = find_kernel(type_, op_, element_size_);
    }
  }

  // result = left op right. The result may be `right`, and `left` if can_overwrite_left().
  void operator()(const std::byte* left, const std::byte* right, std::byte* result,
                  Bytes size) const {
    (kernel_ != nullptr) ? kernel_(left, right, result, size)
                         : call_library(left, right, result, size);
  }

  bool can_overwrite_left() const { return kernel_ != nullptr; }

 private:
  void call_library(const std::byte* left, const std::byte* right, std::byte* result,
                    Bytes size) const;

  Bytes element_size_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op op_ = MPI_OP_NULL;
  Kernel kernel_ = nullptr;
};

// right = left op right, with the call's type and operation, for any size.
void combine(const std::byte* left, std::byte* right, Bytes size, Bytes element_size,
             const Call& call);

}  // namespace collbench
