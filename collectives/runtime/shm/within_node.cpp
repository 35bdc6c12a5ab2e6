#include "collectives/runtime/shm/within_node.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// With one rank or no bytes, nothing passes between ranks.
class LocalCopy final : public Runnable {
 public:
  explicit LocalCopy(Bytes size) : size_{size} {}

  void run(const Call& call) override {
    if (size_ > 0) {
      std::memcpy(call.output, call.input, size_);
    }
  }

 private:
  Bytes size_;
};

}  // namespace

Bytes chunk_size(const Problem& problem) {
  // The reader idles during the first chunk, and each chunk costs a cache miss on its flag.
  constexpr Bytes chunks_wanted = 8;
  const auto share = std::bit_floor(static_cast<std::uint64_t>(problem.bytes / chunks_wanted));
  return std::clamp(static_cast<Bytes>(share), 8 * KiB, 32 * KiB);
}

Prepared prepare_within_node(const Problem& problem, ShmRing& ring) {
  if (combines(problem.collective) && problem.element_size > ShmRing::max_message) {
    throw Unsupported("an element is larger than " + format_bytes(ShmRing::max_message));
  }
  if (problem.ranks == 1 || problem.bytes == 0) {
    return {std::make_unique<LocalCopy>(problem.in_place ? 0 : problem.input_size(0))};
  }
  if (combines(problem.collective)) {
    return shared_reduction(problem, ring);
  }
  return (problem.collective == Collective::bcast ? shared_bcast : shared_gather)(problem, ring);
}

}  // namespace collbench
