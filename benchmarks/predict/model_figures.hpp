#pragma once

#include "benchmarks/run/cell_runner.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// Sets bounds, predictions, the network and timelines beside a measured cell's rows.
void add_model_figures(CellResult& result, const Outcome& outcome, const CellSpec& spec,
                       const std::vector<Variant>& variants, const CellSpeeds& speeds, Model model);

}  // namespace collbench
