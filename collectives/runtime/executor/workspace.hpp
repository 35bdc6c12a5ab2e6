#pragma once

#include <cstddef>
#include <memory>

#include "collectives/base/units.hpp"

namespace collbench {

// Memory that a call needs only while it runs.
class Workspace {
 public:
  enum class Source {
    // Kept from call to call, so that no measurement includes an allocation.
    own,
    // Shared by all plans of the process.
    pool,
  };

  explicit Workspace(Source source) : source_{source} {}

  // Valid until the next call of either.
  std::byte* acquire(Bytes size) {
    if (size > block_.size) [[unlikely]] {
      replace_block(size);
    }
    return block_.memory.get();
  }
  void release() {
    if (block_.size > max_unpooled && source_ == Source::pool) [[unlikely]] {
      return_block();
    }
  }

  struct Block {
    std::unique_ptr<std::byte[]> memory;
    Bytes size = 0;
  };

 private:
  // The pool's lock would show in the time of a call with so little data.
  static constexpr Bytes max_unpooled = KiB;

  void replace_block(Bytes size);
  void return_block();

  Source source_;
  Block block_;
};

}  // namespace collbench
