#pragma once

#include <string>

#include "harness/results/row.hpp"

// Each function returns whole lines.
namespace collbench {

std::string result_header();
std::string result_line(const Row& row, const std::string& launch_id);

std::string samples_header();
std::string sample_lines(const CaseKey& key, const Measurement& measurement,
                         const std::string& launch_id);

// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_cell(std::string text);

}  // namespace collbench
