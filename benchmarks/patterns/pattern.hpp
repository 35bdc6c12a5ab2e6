#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectives/schedule/matrix_text.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// The shape of irregular traffic, generated from a seed or read from a file, at any scale.
class Pattern {
 public:
  // "hotspot", "lognormal:sigma=2", or a byte matrix or Matrix Market file. Throws InputError.
  Pattern(const std::string& name_or_file, int ranks, std::uint64_t seed);

  // The name with the parameters that are not defaults, or the file's name without its folder.
  std::string name() const { return name_; }
  // The size at which a file is unscaled. Nothing for a generated pattern.
  std::optional<Bytes> own_size() const;

  // The largest cell off the diagonal becomes `size` (with none there, the largest on it).
  Traffic alltoallv(Bytes size) const;
  // Each rank contributes its row's sum from a file, and from a generated pattern, whose row sums
  // are much alike, what the root would send it. The largest block that travels becomes `size`.
  Traffic gatherv(Bytes size, Rank root) const;

 private:
  std::string name_;
  bool from_file_ = false;
  Traffic weights_{0, {}};
};

}  // namespace collbench
