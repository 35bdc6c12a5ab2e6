#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectives/runtime/native/library_variants.hpp"
#include "collectives/selection/automatic.hpp"
#include "collectives/selection/tuning.hpp"
#include "harness/timing/measurement.hpp"

namespace collbench {

// Tuning files name variants, so results are kept by name.
using VariantNames = std::set<std::string>;
// By variant name, in microseconds.
using Timings = std::map<std::string, double>;
// By variant name, from the same rounds.
using Results = std::map<std::string, Measurement>;

// A cell's winners against native, once the rules stand. The winner is measured as `auto`.
struct FreshResults {
  Results alone;
  // Only of short calls with a root.
  Results back_to_back;
};

// What tuning one cell showed.
struct TunedCell {
  Bytes size = 0;
  Timings timings;
  // Those that were faster than native beyond the noise.
  std::set<std::string> beat_native;
  std::string winner = library_variant_name;
  // The best where the library's algorithms cannot be forced.
  std::string portable = library_variant_name;
  // The winner left nothing to gain.
  bool at_bound = false;
  // Where its rule takes over from the previous size's.
  Bytes from = 0;
};

// The cells of one collective, root and pattern, by rising size.
struct Series {
  // All but the sizes and variants of its rules.
  Rule scope;
  std::vector<TunedCell> cells;
};

}  // namespace collbench
