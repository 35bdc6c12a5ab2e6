#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"
#include "harness/validation/reduction.hpp"

namespace collbench {

// One rank's buffers for a problem, and what must be in them before and after a call.
class Workload {
 public:
  Workload(const Problem& problem, Rank rank, const Reduction& reduction);

  Call call() const { return {input_.get(), output_.get(), reduction_.type(), reduction_.op()}; }

  // Writes inputs that no earlier call has seen and spoils the output. All ranks must have called
  // it equally often.
  void refill();

  // Empty if the output is right and the input untouched; else names the rank and the offset.
  std::string find_fault() const;

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte[], Free>;

  // What a range of a buffer should hold: a short period, repeated.
  struct Content {
    Range range;
    std::vector<std::byte> period;
  };

  std::vector<Content> given() const;
  std::vector<Content> expected() const;
  // A label tells a rank's blocks apart.
  Content block(Range range, Rank from, Bytes label) const;
  template <class Write>
  Content elements(Range range, Bytes label, Write write) const;
  std::byte* address(Range range) const;

  Problem problem_;
  Rank rank_;
  const Reduction& reduction_;
  Memory input_;
  Memory output_;
  std::uint64_t generation_ = 0;
};

}  // namespace collbench
