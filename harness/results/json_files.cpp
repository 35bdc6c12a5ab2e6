#include "harness/results/json_files.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "collectives/base/errors.hpp"
#include "harness/results/csv_columns.hpp"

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

// Each list but `racks` has an entry for each link.
Json to_json(const NetworkView& network) {
  const Topology& topology = network.topology;
  Json json{{"origin", name_of(network.origin)},
            {"fits_a_tree", network.fits_a_tree},
            {"ranks", network.ranks},
            {"racks", Json::array()}};
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const LinkId parent = topology[link].parent;
    if (topology.is_uplink(link)) {
      json["racks"].push_back(topology.rack_of(link));
    }
    json["parents"].push_back(parent == no_link ? Json{} : Json(parent));
    json["rates_mbit_s"].push_back(topology[link].rate.mbit());
    if (!network.port_bytes.empty()) {
      json["up_bytes"].push_back(network.port_bytes[up_port(link)]);
      json["down_bytes"].push_back(network.port_bytes[down_port(link)]);
    }
  }
  return json;
}

Json network_or_null(const std::optional<NetworkView>& network) {
  return network ? to_json(*network) : Json{};
}

// What `read` makes of a file of ours.
template <class Read>
auto read_document(const std::string& text, const std::string& path, const char* format,
                   Read read) {
  try {
    Json json = Json::parse(text);
    if (json.at("format") != format) {
      throw InputError(fmt::format("cannot resume {}: its format is not {}", path, format));
    }
    if (json.at("format_version") != 1) {
      throw InputError(fmt::format("cannot resume {}: this collbench knows version 1, not {}", path,
                                   json.at("format_version").dump()));
    }
    return read(json);
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("cannot resume {}: it is damaged or no {} file: {}", path, format,
                                 error.what()));
  }
}

// Oldest first.
std::vector<Json*> launches_in(Json& metadata) {
  std::vector<Json*> launches;
  for (Json& launch : metadata.at("earlier_launches")) {
    launches.push_back(&launch);
  }
  launches.push_back(&metadata);
  return launches;
}

std::string with_sweep_status(Json metadata) {
  std::map<int, bool> completed;
  for (const Json* launch : launches_in(metadata)) {
    completed[launch->value("part", 1)] = launch->at("completed") == true;
  }
  metadata["sweep_completed"] =
      metadata.at("parts") ==
      std::ranges::count(completed, true, [](auto& part) { return part.second; });
  return dump(metadata, 1) + "\n";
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
            {"stopped_by", text_or_null(metadata.stopped_by)},
            {"part", metadata.part},
            {"parts", metadata.parts},
            {"sweep_completed", false},
            {"settings", metadata.settings},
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
            {"networks", Json::array()},
            {"earlier_launches", Json::array()}};
  for (const NetworkView& network : metadata.networks) {
    json["networks"].push_back(to_json(network));
  }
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
    previous.erase("sweep_completed");
    json["earlier_launches"].push_back(previous);
  }
  return with_sweep_status(std::move(json));
}

std::string mark_completed(const std::string& metadata, int part) {
  Json json = Json::parse(metadata);
  Json* latest = nullptr;
  for (Json* launch : launches_in(json)) {
    latest = launch->at("part") == part ? launch : latest;
  }
  if (latest != nullptr) {
    latest->at("completed") = true;
  }
  return with_sweep_status(std::move(json));
}

RecordedSweep parse_metadata(const std::string& text, const std::string& path) {
  return read_document(text, path, "collbench-results", [](Json& json) {
    RecordedSweep sweep{json.at("settings").get<Settings>(), json.at("commit").get<std::string>()};
    for (const Json* launch : launches_in(json)) {
      sweep.part_of_launch[launch->at("launch_id").get<std::string>()] =
          launch->at("part").get<int>();
    }
    // Whatever would fail when the file is written again fails now, while nothing has changed.
    with_sweep_status(json);
    return sweep;
  });
}

std::string format_timeline(const Timeline& timeline, const std::string& launch_id) {
  const CaseKey& key = timeline.key;
  return dump({{"collective", key.collective},
               {"variant", key.variant},
               {"ranks", key.ranks},
               {"bytes", key.bytes},
               {"pattern", key.pattern},
               {"speeds", key.speeds},
               {"arrival", key.arrival},
               {"cluster", key.cluster},
               {"slow_factor", key.slow_factor ? Json(*key.slow_factor) : Json{}},
               {"uplink_mbit", key.uplink_mbit ? Json(*key.uplink_mbit) : Json{}},
               {"mode", name_of(key.mode)},
               {"split", key.split},
               {"source", key.source},
               {"case_id", case_id(key)},
               {"launch_id", launch_id},
               {"planned", to_json(timeline.planned)},
               {"measured", to_json(timeline.measured)},
               {"network", network_or_null(timeline.network)}},
              -1);
}

std::vector<TimelineEntry> parse_timelines(const std::string& text, const std::string& path) {
  return read_document(text, path, "collbench-timeline", [](const Json& json) {
    std::vector<TimelineEntry> entries;
    for (const Json& entry : json.at("timelines")) {
      entries.push_back({entry.at("case_id").get<std::string>(),
                         entry.at("launch_id").get<std::string>(), dump(entry, -1)});
    }
    return entries;
  });
}

std::string format_messages(const std::vector<Message>& messages) {
  return dump(to_json(messages), -1);
}

std::string format_network(const std::optional<NetworkView>& network) {
  return dump(network_or_null(network), -1);
}

std::string format_json_text(const std::string& text) {
  return dump(text, -1);
}

}  // namespace collbench
