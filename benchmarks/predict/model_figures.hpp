#pragma once

#include "benchmarks/run/cell_runner.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// Sets bounds, predictions, the network and timelines beside a measured cell's rows. `shared`
// is the platform with the share of the links that each group planned for.
void add_model_figures(CellResult& result, const Outcome& outcome, const CellSpec& spec,
                       const std::vector<Variant>& variants, const CellSpeeds& speeds,
                       const Platform& shared, Model model);

}  // namespace collbench
