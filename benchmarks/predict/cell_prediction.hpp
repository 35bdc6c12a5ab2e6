#pragma once

#include <vector>

#include "benchmarks/predict/target.hpp"
#include "benchmarks/sweep/sweep.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// A row for each of the cell's variants. One that has no schedule is skipped.
std::vector<Row> predict_cell(const Sweep& sweep, const Cell& cell, const Target& target,
                              Model model);

// The variant's plan; for `auto`, that of the cost model's choice. Throws Unsupported.
Plan plan_for_prediction(const Variant& variant, const Problem& problem, const Platform& platform);

}  // namespace collbench
