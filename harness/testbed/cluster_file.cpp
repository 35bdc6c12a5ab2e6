#include "harness/testbed/cluster_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using nlohmann::json;

constexpr const char* format_name = "collbench-cluster";
constexpr int format_version = 1;
// Ranks get their cluster through an environment variable, which Linux caps at 128 KiB.
constexpr std::size_t longest_list = 1024;
constexpr std::size_t longest_name = 200;

std::vector<Cluster> reference_clusters() {
  return {{.name = "mixed16", .ranks = 16, .link_mbit = {400, 50}},
          {.name = "tiers12", .ranks = 12, .link_mbit = {400, 100, 50}},
          {.name = "uniform8", .ranks = 8, .link_mbit = {200}},
          {.name = "incast16", .ranks = 16, .link_mbit = {100}, .port_queue = 64 * KiB},
          {.name = "racks16",
           .ranks = 16,
           .link_mbit = {200},
           .rack = {0, 1, 2, 3},
           .uplink_mbit = {50}},
          {.name = "tapered16",
           .ranks = 16,
           .link_mbit = {60},
           .port_queue = 256 * KiB,
           .rack = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3},
           .uplink_mbit = {90}},
          {.name = "overhead64",
           .ranks = 64,
           .link_mbit = {10'000},
           .latency_us = 2,
           .send_overhead_us = {1, 1, 8},
           .receive_overhead_us = {1, 1, 8}}};
}

[[noreturn]] void refuse(const std::string& field, const json& value, const std::string& wanted) {
  throw InputError(fmt::format("'{}' must be {}, not {}", field, wanted,
                               value.is_structured() ? std::string{"this "} + value.type_name()
                                                     : value.dump().substr(0, 40)));
}

double number(const std::string& field, const json& value, double least, double most) {
  if (!value.is_number() || value.get<double>() < least || value.get<double>() > most) {
    refuse(field, value, fmt::format("a number from {} to {}", least, most));
  }
  return value.get<double>();
}

int count(const std::string& field, const json& value) {
  const double amount = number(field, value, 1, max_cluster_ranks);
  if (amount != std::floor(amount)) {
    refuse(field, value, "a whole number");
  }
  return static_cast<int>(amount);
}

std::vector<double> numbers(const std::string& field, const json& value, double least,
                            double most) {
  if (!value.is_array()) {
    return {number(field, value, least, most)};
  }
  if (value.empty() || value.size() > longest_list) {
    throw InputError(fmt::format("'{}' must list 1 to {} numbers", field, longest_list));
  }
  std::vector<double> list;
  for (const json& entry : value) {
    list.push_back(number(fmt::format("{}[{}]", field, list.size()), entry, least, most));
  }
  return list;
}

Bytes queue_size(const std::string& field, const json& value) {
  Bytes size = 0;
  try {
    size = parse_bytes(value.is_string()   ? value.get<std::string>()
                       : value.is_number() ? value.dump()
                                           : "");
  } catch (const InputError&) {
    // Refused below, with the field's name.
  }
  if (size < lab_burst || size > GiB) {
    refuse(field, value, "a size from \"16K\" to \"1G\"");
  }
  return size;
}

void read_field(Cluster& cluster, const std::string& field, const json& value) {
  constexpr double max_us = 1e6;
  if (field == "name") {
    cluster.name = value.is_string() ? value.get<std::string>() : "";
    if (cluster.name.empty() || cluster.name.size() > longest_name) {
      refuse(field, value, fmt::format("a text of 1 to {} bytes", longest_name));
    }
  } else if (field == "ranks_per_node") {
    cluster.ranks_per_node = count(field, value);
  } else if (field == "link_mbit") {
    cluster.link_mbit = numbers(field, value, min_link_mbit, max_link_mbit);
  } else if (field == "port_queue") {
    cluster.port_queue = queue_size(field, value);
  } else if (field == "latency_us") {
    cluster.latency_us = number(field, value, 0, max_us);
  } else if (field == "send_overhead_us") {
    cluster.send_overhead_us = numbers(field, value, 0, max_us);
  } else if (field == "receive_overhead_us") {
    cluster.receive_overhead_us = numbers(field, value, 0, max_us);
  } else if (field == "rack") {
    for (const double rack : numbers(field, value, 0, 1e6)) {
      if (rack != std::floor(rack)) {
        refuse(fmt::format("rack[{}]", cluster.rack.size()), rack, "a whole number");
      }
      cluster.rack.push_back(static_cast<int>(rack));
    }
  } else if (field == "uplink_mbit") {
    cluster.uplink_mbit = numbers(field, value, min_link_mbit, max_link_mbit);
  } else if (field != "format" && field != "format_version" && field != "nodes") {
    throw InputError(unknown_name(
        "field", field,
        {"format", "format_version", "name", "nodes", "ranks_per_node", "link_mbit", "port_queue",
         "latency_us", "send_overhead_us", "receive_overhead_us", "rack", "uplink_mbit"}));
  }
}

json parse_document(const std::string& text) {
  std::set<std::string> fields;
  const auto refuse_repeats = [&](int depth, json::parse_event_t event, const json& parsed) {
    if (event == json::parse_event_t::key && depth == 1 &&
        !fields.insert(parsed.get<std::string>()).second) {
      throw InputError(fmt::format("'{}' is given twice", parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return json::parse(text, refuse_repeats, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::exception& error) {
    const std::string_view reason = error.what();
    throw InputError(fmt::format("not JSON in UTF-8: {}", reason.substr(reason.find(' ') + 1)));
  }
}

void require_an_uplink_per_rack(const Cluster& cluster) {
  const std::vector<int> racks = cluster.rack_numbers();
  if (!racks.empty() && cluster.uplink_mbit.empty()) {
    throw InputError(fmt::format("rack {} has no uplink: 'uplink_mbit' is missing", racks[0]));
  }
  if (cluster.uplink_mbit.size() > racks.size()) {
    throw InputError(fmt::format("'uplink_mbit[{}]' is for an unknown rack: 'rack' names {}",
                                 racks.size(), counted(racks.size(), "rack")));
  }
}

Cluster read_document(const json& document, const std::string& name) {
  for (const char* field : {"format", "format_version", "link_mbit"}) {
    if (!document.contains(field)) {
      throw InputError(fmt::format("'{}' is missing", field));
    }
    if (document["format"] != format_name) {
      refuse("format", document["format"], json(format_name).dump());
    }
  }
  if (document["format_version"] != format_version) {
    refuse("format_version", document["format_version"], std::to_string(format_version));
  }
  Cluster cluster{.name = name};
  for (const auto& [field, value] : document.get_ref<const json::object_t&>()) {
    read_field(cluster, field, value);
  }
  require_an_uplink_per_rack(cluster);
  const int nodes = document.contains("nodes")
                        ? count("nodes", document["nodes"])
                        : static_cast<int>(std::max(cluster.link_mbit.size(), cluster.rack.size()));
  cluster.ranks = nodes * cluster.ranks_per_node;
  return cluster;
}

}  // namespace

Cluster parse_cluster(const std::string& text, const std::string& path) {
  try {
    return read_document(parse_document(text), std::filesystem::path{path}.stem());
  } catch (const InputError& error) {
    throw InputError(fmt::format("cluster file {}: {}", path, error.what()));
  }
}

std::string format_cluster(const Cluster& cluster) {
  json document;
  document["format"] = format_name;
  document["format_version"] = format_version;
  document["name"] = cluster.name;
  document["nodes"] = cluster.nodes();
  document["ranks_per_node"] = cluster.ranks_per_node;
  document["link_mbit"] = cluster.link_mbit;
  document["port_queue"] = cluster.port_queue;
  document["latency_us"] = cluster.latency_us;
  document["send_overhead_us"] = cluster.send_overhead_us;
  document["receive_overhead_us"] = cluster.receive_overhead_us;
  if (!cluster.rack.empty()) {
    document["rack"] = cluster.rack;
    document["uplink_mbit"] = cluster.uplink_mbit;
  }
  return document.dump(-1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
}

Cluster load_cluster(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Cluster& cluster : reference_clusters()) {
    if (cluster.name == name_or_path) {
      return cluster;
    }
    names.push_back(cluster.name);
  }
  std::error_code unreadable;
  if (name_or_path.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(name_or_path, unreadable)) {
    throw InputError(unknown_name("cluster", name_or_path, names));
  }
  return parse_cluster(read_file(name_or_path, "cluster file", MiB), name_or_path);
}

}  // namespace collbench
