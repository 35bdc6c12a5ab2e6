#include "harness/results/json_files.hpp"

#include <nlohmann/json.hpp>

namespace collbench {
namespace {

using Json = nlohmann::ordered_json;

// As many cells a side as a heat map can show.
constexpr int widest_matrix = 64;

// File names need not be UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json{} : Json(text);
}

Json folded(const Traffic& traffic) {
  const std::int64_t side = std::min(traffic.ranks(), widest_matrix);
  std::vector cells(side, std::vector<Bytes>(side));
  for (const auto& [from, to, size] : traffic.transfers()) {
    cells[from * side / traffic.ranks()][to * side / traffic.ranks()] += size;
  }
  return cells;
}

Json to_json(const std::vector<Message>& messages) {
  Json list = Json::array();
  for (const auto& [from, to, size, start, end] : messages) {
    list.push_back({{"from", from},
                    {"to", to},
                    {"bytes", size},
                    {"start_us", to_us(start)},
                    {"end_us", to_us(end)}});
  }
  return list;
}

}  // namespace

std::string format_metadata(const Metadata& metadata, const std::string& earlier) {
  const Launch& launch = metadata.launch;
  Json json{{"format", "collbench-results"},
            {"format_version", 1},
            {"launch_id", launch.id},
            {"command", launch.command},
            {"commit", built_from_commit()},
            {"started", launch.started},
            {"completed", metadata.completed},
            {"warnings", metadata.warnings},
            {"mpi_version", launch.mpi_version},
            {"mpi_settings", launch.mpi_settings},
            {"cpu_model", launch.cpu_model},
            {"node_kind", launch.node_kind},
            {"hosts", launch.hosts},
            {"binding", launch.binding},
            {"oversubscribed", launch.oversubscribed},
            {"clock_error_us", to_us(metadata.clock_error)},
            {"samples_file", text_or_null(metadata.samples_file)},
            {"timeline_file", text_or_null(metadata.timeline_file)},
            {"traffic", Json::array()},
            {"earlier_launches", Json::array()}};
  for (const auto& [pattern, bytes, traffic] : metadata.matrices) {
    json["traffic"].push_back({{"pattern", pattern},
                               {"ranks", traffic->ranks()},
                               {"bytes", bytes},
                               {"matrix", folded(*traffic)}});
  }
  if (!earlier.empty()) {
    Json previous = Json::parse(earlier);
    json["earlier_launches"] = previous["earlier_launches"];
    previous.erase("earlier_launches");
    json["earlier_launches"].push_back(previous);
  }
  return dump(json, 1) + "\n";
}

std::string format_timelines(const std::vector<Timeline>& timelines, const std::string& earlier) {
  Json json = earlier.empty() ? Json{{"format", "collbench-timeline"},
                                     {"format_version", 1},
                                     {"timelines", Json::array()}}
                              : Json::parse(earlier);
  for (const auto& [key, planned, measured] : timelines) {
    json["timelines"].push_back({{"collective", key.collective},
                                 {"variant", key.variant},
                                 {"ranks", key.ranks},
                                 {"bytes", key.bytes},
                                 {"pattern", key.pattern},
                                 {"speeds", key.speeds},
                                 {"arrival", key.arrival},
                                 {"cluster", key.cluster},
                                 {"slow_factor", key.slow_factor ? Json(*key.slow_factor) : Json{}},
                                 {"source", key.source},
                                 {"planned", to_json(planned)},
                                 {"measured", to_json(measured)}});
  }
  return dump(json, -1) + "\n";
}

std::string format_messages(const std::vector<Message>& messages) {
  return dump(to_json(messages), -1);
}

std::string format_json_text(const std::string& text) {
  return dump(text, -1);
}

}  // namespace collbench
