#include "harness/testbed/cluster_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "collectives/base/errors.hpp"
#include "collectives/base/json_field.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using nlohmann::json;

constexpr const char* format_name = "collbench-cluster";
constexpr int format_version = 1;
// Ranks get their cluster through an environment variable, which Linux caps at 128 KiB.
constexpr std::size_t longest_list = 1024;
constexpr std::size_t longest_name = 200;
constexpr int highest_rack = 1'000'000;
constexpr double max_us = 1e6;

std::vector<Cluster> reference_clusters() {
  return {{.name = "mixed16", .ranks = 16, .link_mbit = {400, 50}},
          {.name = "tiers12", .ranks = 12, .link_mbit = {400, 100, 50}},
          {.name = "uniform8", .ranks = 8, .link_mbit = {200}},
          {.name = "incast16", .ranks = 16, .link_mbit = {100}, .port_queue = {64 * KiB}},
          {.name = "racks16",
           .ranks = 16,
           .link_mbit = {200},
           .rack = {0, 1, 2, 3},
           .uplink_mbit = {50}},
          {.name = "tapered16",
           .ranks = 16,
           .link_mbit = {60},
           .port_queue = {256 * KiB},
           .rack = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3},
           .uplink_mbit = {90}},
          {.name = "overhead64",
           .ranks = 64,
           .link_mbit = {10'000},
           .latency_us = {2},
           .send_overhead_us = {1, 1, 8},
           .receive_overhead_us = {1, 1, 8}}};
}

int count_from(const JsonField& field) {
  return static_cast<int>(field.whole_number(1, max_cluster_ranks));
}

// One value stands for a list of one.
std::vector<JsonField> entries_of(const JsonField& field) {
  if (!field.json().is_array()) {
    return {field};
  }
  if (field.json().empty() || field.json().size() > longest_list) {
    throw InputError(fmt::format("'{}' must list 1 to {} numbers", field.name(), longest_list));
  }
  return field.items();
}

auto numbers_within(double least, double most) {
  return [=](const JsonField& field) {
    std::vector<double> list;
    for (const JsonField& entry : entries_of(field)) {
      list.push_back(entry.number(least, most));
    }
    return list;
  };
}

std::vector<int> racks_from(const JsonField& field) {
  std::vector<int> racks;
  for (const JsonField& entry : entries_of(field)) {
    racks.push_back(static_cast<int>(entry.whole_number(0, highest_rack)));
  }
  return racks;
}

Bytes queue_from(const JsonField& field) {
  const json& value = field.json();
  Bytes size = 0;
  try {
    size = parse_bytes(value.is_string() ? field.text() : value.is_number() ? value.dump() : "");
  } catch (const InputError&) {
    // Refused below, with the range.
  }
  field.require(size >= lab_burst && size <= GiB, R"(a size from "16K" to "1G")");
  return size;
}

std::vector<Bytes> queues_from(const JsonField& field) {
  std::vector<Bytes> queues;
  std::ranges::transform(entries_of(field), std::back_inserter(queues), queue_from);
  return queues;
}

// A sweep resumes only on the same text, and the first release had no lists for these.
template <class Value>
json alone_or_listed(const std::vector<Value>& values) {
  return values.size() == 1 ? json(values[0]) : json(values);
}

std::string name_from(const JsonField& field) {
  std::string name = field.json().is_string() ? field.text() : "";
  field.require(!name.empty() && name.size() <= longest_name,
                fmt::format("a text of 1 to {} bytes", longest_name));
  return name;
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

Cluster cluster_from(const JsonField& file, const std::string& name) {
  if (!file.has("format")) {
    file.refuse("'format' is missing");
  }
  file["format"].require(file["format"].json() == format_name, json(format_name).dump());
  file["format_version"].require(file["format_version"].json() == format_version,
                                 std::to_string(format_version));
  file.refuse_fields_other_than({"format", "format_version", "name", "nodes", "ranks_per_node",
                                 "link_mbit", "port_queue", "latency_us", "send_overhead_us",
                                 "receive_overhead_us", "rack", "uplink_mbit", "receive_mbit"});
  const auto rates = numbers_within(min_link_mbit, max_link_mbit);
  Cluster cluster{.name = name, .link_mbit = rates(file["link_mbit"])};
  file.read_optional("name", cluster.name, name_from);
  file.read_optional("ranks_per_node", cluster.ranks_per_node, count_from);
  file.read_optional("receive_mbit", cluster.receive_mbit, rates);
  file.read_optional("port_queue", cluster.port_queue, queues_from);
  file.read_optional("latency_us", cluster.latency_us, numbers_within(0, max_us));
  file.read_optional("send_overhead_us", cluster.send_overhead_us, numbers_within(0, max_us));
  file.read_optional("receive_overhead_us", cluster.receive_overhead_us, numbers_within(0, max_us));
  file.read_optional("rack", cluster.rack, racks_from);
  file.read_optional("uplink_mbit", cluster.uplink_mbit, rates);
  require_an_uplink_per_rack(cluster);
  int nodes = static_cast<int>(std::max(cluster.link_mbit.size(), cluster.rack.size()));
  file.read_optional("nodes", nodes, count_from);
  cluster.ranks = nodes * cluster.ranks_per_node;
  return cluster;
}

}  // namespace

Cluster parse_cluster(const std::string& text, const std::string& path) {
  try {
    return cluster_from({parse_json(text, FieldNaming::quoted), FieldNaming::quoted},
                        std::filesystem::path{path}.stem());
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
  document["port_queue"] = alone_or_listed(cluster.port_queue);
  document["latency_us"] = alone_or_listed(cluster.latency_us);
  document["send_overhead_us"] = cluster.send_overhead_us;
  document["receive_overhead_us"] = cluster.receive_overhead_us;
  if (!cluster.receive_mbit.empty()) {
    document["receive_mbit"] = cluster.receive_mbit;
  }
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
