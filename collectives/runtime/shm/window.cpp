#include "collectives/runtime/shm/window.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <random>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

std::atomic<int> windows_held = 0;

// Containers often have 64 MiB there, and MPI's own segments grow into it as they are used.
bool shm_has_room(Bytes size) {
  constexpr Bytes spare = 8 * MiB;
  struct statvfs shm {};
  // A tmpfs without a limit reports no blocks.
  return statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0 ||
         static_cast<Bytes>(shm.f_bavail * shm.f_frsize) >= size + spare;
}

std::uint64_t random_number() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>{}(device);
}

int count_on_node(const Placement& placement, Rank rank, Rank below) {
  const auto first = placement.node_of.begin();
  return static_cast<int>(std::count(first, first + below, placement.node_of[rank]));
}

}  // namespace

SharedWindow::SharedWindow(const Communicator& ranks, const Placement& placement, Bytes part_size)
    : stride_{divide_up(part_size, getpagesize()) * getpagesize()},
      parts_{count_on_node(placement, ranks.rank(), ranks.size())},
      own_part_{count_on_node(placement, ranks.rank(), ranks.rank())} {
  if (ranks.any(windows_held >= max_windows)) {
    throw Unsupported(fmt::format("a rank holds {} shared-memory windows already", max_windows));
  }
  if (ranks.any(!shm_has_room(stride_ * parts_))) {
    throw Unsupported("/dev/shm has no room for a shared-memory window");
  }
  const std::string name = fmt::format("/collbench-{:x}-{}", ranks.broadcast(random_number()),
                                       placement.node_of[ranks.rank()]);
  const int descriptor = shm_open(name.c_str(), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
  map(descriptor);
  close(descriptor);
  const bool has_failed = ranks.any(!memory_);
  // Once all have it open it needs no name, and goes with the last of them however that ends.
  shm_unlink(name.c_str());
  if (has_failed) {
    throw Unsupported("a shared-memory window could not be made");
  }
}

// Each rank allocates its own part, which puts the pages in its NUMA domain and turns a full
// /dev/shm into an error instead of a later SIGBUS.
void SharedWindow::map(int descriptor) {
  const Bytes size = stride_ * parts_;
  if (descriptor < 0 || posix_fallocate(descriptor, own_part_ * stride_, stride_) != 0) {
    return;
  }
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start != MAP_FAILED) {
    ++windows_held;
    memory_ = {static_cast<std::byte*>(start), Unmap{size}};
    std::memset(part(own_part_), 0, stride_);
  }
}

void SharedWindow::Unmap::operator()(std::byte* memory) const {
  munmap(memory, size);
  --windows_held;
}

}  // namespace collbench
