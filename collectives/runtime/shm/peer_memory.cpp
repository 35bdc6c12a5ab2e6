#include "collectives/runtime/shm/peer_memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string_view>

namespace collbench {
namespace {

// Random bytes and where their owner keeps them. In another namespace its process id may be a
// stranger's, so nothing is written to a process that has not shown these.
struct ProcessProof {
  using Token = std::array<std::random_device::result_type, 4>;

  pid_t process = 0;
  std::byte* address = nullptr;
  Token token{};
};

// One call moves at most 2 GiB.
template <class SystemCall>
bool copy_across(SystemCall system_call, pid_t process, const std::byte* remote,
                 const std::byte* local, Bytes size) {
  for (Bytes at = 0; at < size;) {
    const auto left = static_cast<std::size_t>(size - at);
    const iovec here{const_cast<std::byte*>(local + at), left};
    const iovec there{const_cast<std::byte*>(remote + at), left};
    const Bytes moved = system_call(process, &here, 1, &there, 1, 0);
    if (moved <= 0) {
      return false;
    }
    at += moved;
  }
  return true;
}

}  // namespace

PeerMemory::PeerMemory(ShmRing& ring) : processes_(ring.ranks()) {
  std::random_device random;
  ProcessProof::Token token{random(), random(), random(), random()};
  const ProcessProof own{getpid(), reinterpret_cast<std::byte*>(&token), token};
  // A sandbox may kill a process for trying, and Valgrind does not see a peer's writes.
  const char* const setting = std::getenv("COLLBENCH_SINGLE_COPY");
  bool reaches_all = ring.all(setting == nullptr || std::string_view{setting} != "0");
  const ShmRing::SlotRange proofs = ring.next_slots(sizeof(own));
  ring.post(proofs, &own);
  for (Rank rank = 0; rank < ring.ranks() && reaches_all; ++rank) {
    ProcessProof proof;
    std::memcpy(&proof, ring.read(rank, proofs), sizeof(proof));
    processes_[rank] = proof.process;
    ProcessProof::Token seen{};
    auto* const bytes = reinterpret_cast<std::byte*>(&seen);
    reaches_all = read(rank, proof.address, bytes, sizeof(seen)) && seen == proof.token &&
                  write(rank, proof.address, bytes, sizeof(seen));
  }
  is_usable_ = ring.all(reaches_all);
}

bool PeerMemory::read(Rank peer, const std::byte* remote, std::byte* local, Bytes size) const {
  return copy_across(process_vm_readv, processes_[peer], remote, local, size);
}

bool PeerMemory::write(Rank peer, std::byte* remote, const std::byte* local, Bytes size) const {
  return copy_across(process_vm_writev, processes_[peer], remote, local, size);
}

}  // namespace collbench
