#pragma once

#include "benchmarks/commands/cell_runner.hpp"
#include "collectives/model/predictor.hpp"

namespace collbench {

// Sets bounds, predictions and planned timelines beside a measured cell's rows.
void add_model_figures(CellResult& result, const Outcome& outcome, const Contest& contest,
                       const CellSpeeds& speeds, Model model);

}  // namespace collbench
