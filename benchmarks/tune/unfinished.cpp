#include "benchmarks/tune/unfinished.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "collectives/base/errors.hpp"

namespace collbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TunedCell, size, timings, beat_native, winner, portable,
                                   at_bound, from)

namespace {

using Json = nlohmann::json;

// File names need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string format_unfinished(const TuneSettings& settings, const std::vector<Series>& all_series) {
  Json cells = Json::array();
  for (const Series& series : all_series) {
    cells.push_back(Json(series.cells));
  }
  return dump({{"settings", settings}, {"findings", cells}});
}

void restore_cells(const std::string& unfinished, const TuneSettings& settings,
                   std::vector<Series>& all_series) {
  try {
    const Json saved = Json::parse(unfinished);
    for (const auto& [name, value] : settings) {
      if (const std::string before = dump(saved.at("settings").at(name)); before != dump(value)) {
        throw InputError(fmt::format("it was begun with {} {}, not {}", name, before, dump(value)));
      }
    }
    for (std::size_t i = 0; i < all_series.size(); ++i) {
      saved.at("findings").at(i).get_to(all_series[i].cells);
    }
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("its field unfinished is damaged: {}", error.what()));
  }
}

}  // namespace collbench
