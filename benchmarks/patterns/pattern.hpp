#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectives/schedule/matrix_text.hpp"
#include "collectives/schedule/problem.hpp"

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
  // For any irregular collective, at the problem's size. A rank's share stands on the diagonal.
  std::vector<Transfer> counts_for(const Problem& problem) const;

 private:
  enum class End : std::uint8_t { sender, receiver };
  // The one block that a rank gives or gets.
  Bytes weight_of(Rank rank, End end, Rank root) const;
  std::vector<Transfer> neighbourhood_weights(Sizes sizes) const;

  std::string name_;
  bool from_file_ = false;
  Traffic weights_{0, {}};
};

// What a collective takes when no pattern is named.
std::string default_pattern(Collective collective);

// Gives the problem what Pattern::counts_for made for it.
void set_counts(Problem& problem, std::vector<Transfer> counts);

}  // namespace collbench
