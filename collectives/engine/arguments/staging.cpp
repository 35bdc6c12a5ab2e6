#include "collectives/engine/arguments/staging.hpp"

#include <cstring>
#include <span>

#include "collectives/engine/arguments/device_memory.hpp"
#include "collectives/engine/arguments/packed_reduction.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {
namespace {

// The blocks of a packed buffer, as they lie in the caller's memory.
class UserBlocks {
 public:
  UserBlocks(const Side& side, const TypeShape& shape, std::span<const Block> blocks)
      : side_{side}, shape_{shape}, blocks_{blocks} {
    for (const Block& block : blocks) {
      const int room = side.counts != nullptr ? side.counts[block.peer] : side.count;
      if (block.size > room * shape.size || block.size % shape.size != 0) {
        throw MpiError{MPI_ERR_TRUNCATE};
      }
    }
  }

  Bytes size() const { return blocks_.empty() ? 0 : blocks_.back().offset + blocks_.back().size; }

  // MPI libraries also judge a buffer by its first byte.
  bool starts_in_host_memory() const {
    return blocks_.empty() || is_host_memory(address(blocks_.front(), shape_.first_byte));
  }

  // Null unless they lie just as they would when packed.
  std::byte* as_packed() const {
    std::byte* start = nullptr;
    for (const Block& block : blocks_) {
      std::byte* const implied = address(block, shape_.first_byte - block.offset);
      if (!shape_.is_packed(count_in(block)) || (block.offset > 0 && implied != start)) {
        return nullptr;
      }
      start = implied;
    }
    return start;
  }

  std::byte* pack_into(std::byte* packed) const {
    for (const Block& block : blocks_) {
      if (shape_.is_packed(count_in(block))) {
        std::memcpy(packed + block.offset, address(block, shape_.first_byte), block.size);
      } else {
        pack(address(block), count_in(block), side_.type, block.size, packed + block.offset);
      }
    }
    return packed;
  }

  void unpack_from(const std::byte* packed) const {
    for (const Block& block : blocks_) {
      if (shape_.is_packed(count_in(block))) {
        std::memcpy(address(block, shape_.first_byte), packed + block.offset, block.size);
      } else {
        unpack(packed + block.offset, block.size, address(block), count_in(block), side_.type);
      }
    }
  }

 private:
  int count_in(const Block& block) const { return static_cast<int>(block.size / shape_.size); }

  // In integers, because the buffer may be MPI_BOTTOM.
  std::byte* address(const Block& block, Bytes shift = 0) const {
    const std::int64_t displacement = side_.displacements != nullptr
                                          ? side_.displacements[block.peer]
                                          : std::int64_t{block.peer} * side_.count;
    return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(side_.buffer) +
                                        displacement * shape_.extent + shift);
  }

  const Side& side_;
  const TypeShape& shape_;
  std::span<const Block> blocks_;
};

void run_packed(Runnable& runnable, const Arguments& call, const CallLayout& layout,
                const void* input, void* output) {
  const TypeShape& shape = call.in_place() ? layout.receive : layout.send;
  if (!combines(call.collective) || shape.is_plain()) {
    return runnable.run({input, output, call.send.type, call.op});
  }
  PackedReduction reduction{call.send.type, shape, call.op, layout.commutative};
  runnable.run({input, output, reduction.type(), reduction.op()});
  reduction.check();
}

}  // namespace

bool lies_in_host_memory(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout) {
  return (call.in_place() ||
          UserBlocks{call.send, layout.send, plan.sent}.starts_in_host_memory()) &&
         UserBlocks{call.receive, layout.receive, plan.received}.starts_in_host_memory();
}

const std::byte* Staging::packed_input(const ReadyPlan& plan, const Arguments& call,
                                       const CallLayout& layout) {
  if (plan.sent.empty() || plan.key.in_place) {
    return nullptr;
  }
  if (call.in_place()) {
    const bool gathers =
        call.collective == Collective::gather || call.collective == Collective::gatherv;
    const Block of_root{call.root, 0, plan.sent.front().size};
    const UserBlocks own{call.receive, layout.receive,
                         gathers ? std::span{&of_root, 1} : std::span<const Block>{plan.sent}};
    return own.pack_into(input_.acquire(own.size()));
  }
  const UserBlocks sent{call.send, layout.send, plan.sent};
  // MPI forbids one buffer for both, but libraries let it pass for a single element.
  const bool is_output_too = call.send.buffer == call.receive.buffer && !plan.received.empty();
  const std::byte* const packed = is_output_too ? nullptr : sent.as_packed();
  return packed != nullptr ? packed : sent.pack_into(input_.acquire(sent.size()));
}

void Staging::run(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout,
                  Rank rank) {
  const std::byte* const input = packed_input(plan, call, layout);
  const UserBlocks received{call.receive, layout.receive, plan.received};
  if (std::byte* const output = received.as_packed()) {
    run_packed(*plan.runnable, call, layout, input, output);
  } else {
    const bool is_source = call.collective == Collective::bcast && rank == call.root;
    std::byte* const packed = output_.acquire(received.size());
    if (is_source || plan.key.in_place) {
      received.pack_into(packed);
    }
    run_packed(*plan.runnable, call, layout, input, packed);
    if (!is_source) {
      received.unpack_from(packed);
    }
  }
  input_.release();
  output_.release();
}

}  // namespace collbench
