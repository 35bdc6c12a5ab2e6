#include "harness/results/rates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/model/link_loads.hpp"

namespace collbench {

Volume volume_of(const Problem& problem) {
  const CollectiveSpec& spec = problem.spec();
  Bytes largest = 0;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    largest = std::max({largest, problem.input_size(rank), problem.output_size(rank)});
  }
  const int directions = spec.sources == Sources::other_end ? 2 : 1;
  const auto whole = static_cast<double>(largest * directions);
  if (is_irregular(problem.collective)) {
    const Topology link_per_rank{nominal_platform(problem.ranks)};
    return {whole, static_cast<double>(std::ranges::max(min_link_loads(problem, link_per_rank)))};
  }
  // Where each rank has its own part of the vector, that part stays at home.
  const bool has_parts = spec.passes > 1 || spec.input == Input::block_per_receiver ||
                         (spec.sources == Sources::all && !combines(problem.collective));
  return {whole, has_parts ? whole * spec.passes * (problem.ranks - 1) / problem.ranks : whole};
}

void add_rates(std::span<Row> rows, const Problem& problem, std::size_t roots) {
  // With irregular counts, each root has another volume.
  const bool has_volume =
      has_size(problem.collective) && (roots == 1 || !is_irregular(problem.collective));
  const Volume volume = volume_of(problem);
  for (Row& row : rows) {
    const double time_us = row.median_us.value_or(0);
    if (time_us > 0 && has_volume) {
      // A byte a microsecond is a megabyte a second.
      row.algbw_mb_s = volume.whole_vector / time_us;
      row.busbw_mb_s = volume.on_bus / time_us;
    }
    if (time_us > 0 && row.bound_us) {
      row.bound_share_pct = 100 * *row.bound_us / time_us;
    }
  }
}

std::string format_bandwidth(Row::Number mb_s) {
  if (!mb_s) {
    return "";
  }
  return *mb_s < 100 ? fmt::format("{:.3g}", *mb_s) : fmt::format("{:.0f}", *mb_s);
}

std::string format_bound_share(const Row& row) {
  // Rows that are resumed from an earlier release's file have no share of their own.
  const double ratio = row.bound_us > 0 ? row.median_us.value_or(0) / *row.bound_us : 0;
  return ratio > 0 ? fmt::format("{:.2f}x ({:.0f}%)", ratio, 100 / ratio) : "";
}

}  // namespace collbench
