#include "collectives/engine/arguments/device_memory.hpp"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace collbench {

bool mpi_takes_device_buffers() {
  // Each MPI has some of these extensions, depending on how it was built.
  constexpr std::array queries{"MPIX_Query_cuda_support", "MPIX_Query_rocm_support",
                               "MPIX_Query_hip_support", "MPIX_Query_ze_support"};
  return std::ranges::any_of(queries, [](const char* name) {
    const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
    return query != nullptr && query() != 0;
  });
}

bool is_host_memory(const void* address) {
  char byte = 0;
  const iovec copy{&byte, 1};
  const iovec original{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &copy, 1, &original, 1, 0) == 1;
}

}  // namespace collbench
