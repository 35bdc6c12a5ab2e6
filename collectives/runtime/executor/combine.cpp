#include "collectives/runtime/executor/combine.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

void Combiner::call_library(const std::byte* left, const std::byte* right, std::byte* result,
                            Bytes size) const {
  if (result != right) {
    std::memcpy(result, right, size);
  }
  const Bytes most = INT_MAX * element_size_;
  for (Bytes done = 0; done < size; done += most) {
    const auto count = static_cast<int>(std::min(most, size - done) / element_size_);
    check_mpi(PMPI_Reduce_local(left + done, result + done, count, type_, op_));
  }
}

void combine(const std::byte* left, std::byte* right, Bytes size, Bytes element_size,
             const Call& call) {
  Combiner combiner{element_size};
  combiner.select(call);
  combiner(left, right, right, size);
}

}  // namespace collbench
