#include "benchmarks/tune/gains.hpp"

#include <fmt/core.h>

#include "benchmarks/common/table.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

std::string format_gain(const Results& fresh, const std::string& name) {
  if (name == library_variant_name) {
    return "1x";
  }
  if (!fresh.contains(name) || !fresh.contains(library_variant_name)) {
    return "not checked";
  }
  const auto [ratio, interval] = speedup_of(fresh.at(name), fresh.at(library_variant_name));
  return fmt::format("{:.2f}x", ratio) +
         (interval ? fmt::format(" ({:.2f} to {:.2f})", interval->low, interval->high) : "");
}

std::string format_median(const Results& fresh, const std::string& name) {
  return fresh.contains(name) ? format_time(from_us(fresh.at(name).median_us())) : "";
}

}  // namespace

std::string format_gains(const std::vector<CheckedCell>& cells, bool was_stopped) {
  Table table{{"cell", "choice", "native", "auto", "gain", "otherwise", "dropped"}};
  std::vector<std::string> left_out;
  for (const auto& [title, tuned, results, dropped] : cells) {
    if (tuned == nullptr) {
      left_out.push_back(title);
      continue;
    }
    const Results& fresh = results.alone;
    const std::string& portable = tuned->portable;
    table.add({title, tuned->winner, format_median(fresh, library_variant_name),
               format_median(fresh, automatic_variant_name),
               format_gain(fresh, tuned->winner == library_variant_name ? library_variant_name
                                                                        : automatic_variant_name),
               portable == tuned->winner ? "" : portable + " " + format_gain(fresh, portable),
               join(dropped, ", ")});
  }
  std::string text = "Gains over native, measured afresh with the new rules\n" + table.text();
  if (!left_out.empty()) {
    text += fmt::format("Left out {}: {}\n",
                        was_stopped ? "by the stop" : "for lack of time (raise --time-limit)",
                        join(left_out, ", "));
  }
  return text;
}

}  // namespace collbench
