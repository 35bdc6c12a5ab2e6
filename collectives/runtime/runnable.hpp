#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>

namespace collbench {

// As in MPI_Bcast, MPI_Ibcast and MPI_Bcast_init.
enum class CallMode : std::uint8_t { blocking, nonblocking, persistent };

inline constexpr std::array call_modes{CallMode::blocking, CallMode::nonblocking,
                                       CallMode::persistent};

constexpr const char* name_of(CallMode mode) {
  return std::array{"blocking", "nonblocking", "persistent"}[static_cast<int>(mode)];
}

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

  // Collective, and needed once in the persistent mode, where all calls must then be this one.
  virtual void bind(const Call& /*call*/) {}

  // One call at a time, which must be waited for. What can only block does all its work in start.
  virtual void start(const Call& call) { run(call); }
  virtual bool test() { return true; }
  virtual void wait() {}
};

}  // namespace collbench
