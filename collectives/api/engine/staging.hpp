#pragma once

#include <cstddef>
#include <memory>

#include "collectives/api/engine/plan_cache.hpp"
#include "collectives/api/engine/view.hpp"

namespace collbench {

// Runs a plan on any legal buffers. A side that already lies packed is not copied.
class Staging {
 public:
  void run(const ReadyPlan& plan, const Arguments& call, const View& view, Rank rank);

 private:
  class Room {
   public:
    std::byte* reserve(Bytes size);
    // Small rooms are kept, so that a repeated call allocates nothing.
    void release_if_large();

   private:
    std::unique_ptr<std::byte[]> memory_;
    Bytes capacity_ = 0;
  };

  const std::byte* packed_input(const ReadyPlan& plan, const Arguments& call, const View& view);

  Room input_;
  Room output_;
};

}  // namespace collbench
