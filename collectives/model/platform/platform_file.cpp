#include "collectives/model/platform/platform_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "collectives/base/errors.hpp"
#include "collectives/base/json_field.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr std::size_t size_limit = 256 * MiB;
// These keep every sum of times far from overflowing.
constexpr double longest_us = 1e7;
constexpr double slowest_mbit = 0.001;
constexpr double fastest_mbit = 1e9;
constexpr int max_rack_depth = 64;
constexpr int max_shared_cores = 1'000'000;

std::int64_t whole_from(const JsonField& field) {
  return field.whole_number(0, GiB);
}

Time time_from(const JsonField& field) {
  return from_us(field.number(0, longest_us, "a number of microseconds from 0 to 1e7"));
}

Rate rate_from(const JsonField& field) {
  return Rate::of_mbit(
      field.number(slowest_mbit, fastest_mbit, "a number of Mbit/s from 0.001 to 1e9"));
}

ByteCost byte_cost_from(const JsonField& field) {
  return {std::llround(
      field.number(0, max_byte_cost.picoseconds / 1e3, "a number of nanoseconds from 0 to 1e4") *
      1000)};
}

Path path_from(const JsonField& field) {
  return {time_from(field["latency_us"]), rate_from(field["rate_mbit_s"])};
}

std::vector<JsonField> item_per_rank(const JsonField& field, int ranks) {
  field.require(field.json().is_array() && std::ssize(field.json()) == ranks,
                fmt::format("a list with an entry for each of the {} ranks", ranks));
  return field.items();
}

Overheads overheads_from(const JsonField& line) {
  Overheads costs{time_from(line["send_overhead_us"]), time_from(line["receive_overhead_us"])};
  line.read_optional("gap_us", costs.gap, time_from);
  line.read_optional("send_ns_per_byte", costs.send_per_byte, byte_cost_from);
  line.read_optional("receive_ns_per_byte", costs.receive_per_byte, byte_cost_from);
  return costs;
}

Protocol protocol_from(const JsonField& line) {
  Protocol protocol;
  line.read_optional("eager_limit_bytes", protocol.eager_limit, whole_from);
  line.read_optional("sent_ahead_bytes", protocol.sent_ahead, whole_from);
  line.read_optional("buffer_bytes", protocol.buffer, whole_from);
  line.read_optional("progress_needs_sender", protocol.needs_sender, &JsonField::truth);
  line.read_optional("progress_needs_receiver", protocol.needs_receiver, &JsonField::truth);
  return protocol;
}

std::vector<RankSpeed> speeds_from(const std::vector<JsonField>& lines) {
  std::vector<RankSpeed> speeds;
  std::map<std::int64_t, int> renumbered;
  for (const JsonField& line : lines) {
    line["rank"].require(whole_from(line["rank"]) == std::ssize(speeds),
                         fmt::format("{}, its place in the list", speeds.size()));
    const auto node = renumbered.try_emplace(whole_from(line["node"]), renumbered.size()).first;
    const Overheads costs = overheads_from(line);
    speeds.push_back({.send_overhead = costs.send,
                      .receive_overhead = costs.receive,
                      .latency = time_from(line["latency_us"]),
                      .link = rate_from(line["link_mbit_s"]),
                      .combine = rate_from(line["combine_mbit_s"]),
                      .node = node->second,
                      .gap = costs.gap,
                      .send_per_byte = costs.send_per_byte,
                      .receive_per_byte = costs.receive_per_byte});
  }
  return speeds;
}

// A file's own numbers for its racks, which need not be consecutive.
class RackNumbers {
 public:
  explicit RackNumbers(const std::vector<JsonField>& lines) {
    for (const JsonField& line : lines) {
      line["rack"].require(places_.try_emplace(whole_from(line["rack"]), places_.size()).second,
                           "a number that no other rack has");
    }
  }

  int operator()(const JsonField& number) const {
    const auto found = places_.find(whole_from(number));
    number.require(found != places_.end(), "a rack that the field racks lists");
    return found->second;
  }

 private:
  std::map<std::int64_t, int> places_;
};

void read_racks(const JsonField& file, Platform& platform) {
  const std::vector<JsonField> lines =
      file.has("racks") ? file["racks"].items() : std::vector<JsonField>{};
  const RackNumbers place_of{lines};
  for (const JsonField& line : lines) {
    if (!line.has("uplink_mbit_s")) {
      throw InputError(fmt::format("rack {} has no uplink: its field uplink_mbit_s is missing",
                                   whole_from(line["rack"])));
    }
    Rack& rack = platform.racks.emplace_back(Rack{rate_from(line["uplink_mbit_s"])});
    line.read_optional("latency_us", rack.latency, time_from);
    line.read_optional("parent", rack.parent, place_of);
  }
  for (int first = 0; first < std::ssize(lines); ++first) {
    int rack = first;
    for (int depth = 1; (rack = platform.racks[rack].parent) != no_rack; ++depth) {
      if (rack == first) {
        throw InputError(fmt::format("rack {} is below itself: the racks' parents form a cycle",
                                     whole_from(lines[first]["rack"])));
      }
      if (depth == max_rack_depth) {
        throw InputError(fmt::format("the parents of rack {} form a cycle, or are over {} deep",
                                     whole_from(lines[first]["rack"]), max_rack_depth));
      }
    }
  }
  std::map<int, Rank> first_on_node;
  Rank rank = 0;
  for (const JsonField& line : file["ranks"].items()) {
    RankSpeed& speed = platform.speeds[rank];
    line.read_optional("rack", speed.rack, place_of);
    const Rank first = first_on_node.try_emplace(speed.node, rank).first->second;
    if (platform[first].rack != speed.rack) {
      throw InputError(fmt::format("ranks {} and {} share node {}, but are in different racks",
                                   first, rank, whole_from(line["node"])));
    }
    ++rank;
  }
}

Platform platform_from(const JsonField& file, std::optional<int> expected_ranks) {
  file["format"].require(file["format"].text() == platform_format_name,
                         fmt::format("\"{}\"", platform_format_name));
  file["format_version"].require(
      whole_from(file["format_version"]) == platform_format_version,
      fmt::format("{} for this version of collbench", platform_format_version));
  const std::vector<JsonField> lines = file["ranks"].items();
  file["ranks"].require(!lines.empty(), "a list that is not empty");
  if (expected_ranks && *expected_ranks != std::ssize(lines)) {
    throw InputError(fmt::format("the field ranks lists {} ranks, but this run has {}",
                                 lines.size(), *expected_ranks));
  }
  Platform platform{.speeds = speeds_from(lines),
                    .burst = whole_from(file["burst_bytes"]),
                    .within_node = path_from(file["within_node"]),
                    .node_kind = file["node_kind"].text()};
  file.read_optional("network_protocol", platform.network_protocol, protocol_from);
  file.read_optional("node_protocol", platform.node_protocol, protocol_from);
  file.read_optional("node_overheads", platform.node_overheads, overheads_from);
  file.read_optional("port_queue_bytes", platform.port_queue, whole_from);
  file.read_optional("fits_a_tree", platform.fits_a_tree, &JsonField::truth);
  file.read_optional("shared_cores", platform.shared_cores, [](const JsonField& field) {
    return static_cast<int>(field.whole_number(1, max_shared_cores));
  });
  read_racks(file, platform);
  if (file.has("pairs")) {
    for (const JsonField& row : item_per_rank(file["pairs"], platform.ranks())) {
      for (const JsonField& pair : item_per_rank(row, platform.ranks())) {
        platform.pairs.push_back(path_from(pair));
      }
    }
  }
  return platform;
}

}  // namespace

Platform parse_platform(std::string_view json, const std::string& origin,
                        std::optional<int> expected_ranks) {
  try {
    return platform_from({parse_json(json, FieldNaming::plain), FieldNaming::plain},
                         expected_ranks);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

Platform read_platform(const std::string& path, std::optional<int> expected_ranks) {
  return parse_platform(read_file(path, "the platform file", size_limit), path, expected_ranks);
}

}  // namespace collbench
