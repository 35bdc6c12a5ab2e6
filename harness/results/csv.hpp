#pragma once

#include <string>

#include "harness/results/row.hpp"

namespace collbench {

inline constexpr const char* key_header =
    "collective,variant,ranks,nodes,bytes,type,op,root,pattern,speeds,arrival,cluster,slow_factor,"
    "start,buffers,source";
std::string key_cells(const CaseKey& key);
// To the thousandth, without trailing zeros. Empty for no value.
std::string number_cell(std::optional<double> value);

// These return whole lines.
std::string result_header();
std::string result_line(const Row& row, const std::string& launch_id);

std::string samples_header();
std::string sample_lines(const CaseKey& key, const Measurement& measurement,
                         const std::string& launch_id);

// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_cell(std::string text);
// Only quoted.
std::string quoted_cell(const std::string& text);

}  // namespace collbench
