#pragma once

#include <mpi.h>

namespace collbench {

// The packed buffers of one call, laid out as Problem describes.
struct Call {
  const void* input = nullptr;
  void* output = nullptr;
  // For reductions.
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
};

// A collective that is planned and ready to be called, by all ranks, any number of times.
class Runnable {
 public:
  virtual ~Runnable() = default;
  virtual void run(const Call& call) = 0;
};

}  // namespace collbench
