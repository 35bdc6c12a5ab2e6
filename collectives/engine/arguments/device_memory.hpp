#pragma once

// A GPU-aware MPI takes pointers that this process's CPU cannot follow.
namespace collbench {

// What the MPI library says of itself, for CUDA, ROCm and Level Zero. MPI must have started.
bool mpi_takes_device_buffers();

// Asks the kernel, so it needs no vendor's library. Managed memory counts as the host's.
bool is_host_memory(const void* address);

}  // namespace collbench
