#include "collectives/model/platform/platform_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "collbench-platform";
constexpr int format_version = 1;
constexpr std::size_t size_limit = 256 * MiB;
// These keep every sum of times far from overflowing.
constexpr double longest_us = 1e7;
constexpr double slowest_mbit = 0.001;
constexpr double fastest_mbit = 1e9;
constexpr int max_rack_depth = 64;

// A value together with the name that an error calls it by.
class Field {
 public:
  Field(const Json& value, std::string name) : value_{value}, name_{std::move(name)} {}

  bool has(const char* key) const { return value_.contains(key); }

  Field operator[](const char* key) const {
    require(value_.is_object(), "an object");
    const std::string name = name_.empty() ? key : name_ + "." + key;
    if (!has(key)) {
      throw InputError(fmt::format("the field {} is missing", name));
    }
    return {value_[key], name};
  }

  bool is_empty_list() const { return value_.is_array() && value_.empty(); }

  std::vector<Field> items() const {
    require(value_.is_array() && !value_.empty(), "a list that is not empty");
    std::vector<Field> items;
    for (const Json& item : value_) {
      items.emplace_back(item, fmt::format("{}[{}]", name_, items.size()));
    }
    return items;
  }

  std::vector<Field> item_per_rank(int ranks) const {
    require(value_.is_array() && std::ssize(value_) == ranks,
            fmt::format("a list with an entry for each of the {} ranks", ranks));
    return items();
  }

  std::string text() const {
    require(value_.is_string(), "text");
    return value_.get<std::string>();
  }

  std::int64_t whole_number() const {
    require(is_within(0, GiB) && number() == std::floor(number()),
            "a whole number from 0 to 1073741824");
    return std::llround(number());
  }

  Time time() const {
    require(is_within(0, longest_us), "a number of microseconds from 0 to 1e7");
    return from_us(number());
  }

  Rate rate() const {
    require(is_within(slowest_mbit, fastest_mbit), "a number of Mbit/s from 0.001 to 1e9");
    return Rate::of_mbit(number());
  }

  ByteCost byte_cost() const {
    require(is_within(0, 1e4), "a number of nanoseconds from 0 to 1e4");
    return {std::llround(number() * 1000)};
  }

  bool truth() const {
    require(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }

  // Leaves `value` as it is if there is no such field.
  template <class Value, class Read>
  void read_optional(const char* key, Value& value, Read read) const {
    require(value_.is_object(), "an object");
    if (has(key)) {
      value = std::invoke(read, (*this)[key]);
    }
  }

  Path path() const { return {(*this)["latency_us"].time(), (*this)["rate_mbit_s"].rate()}; }

  void require(bool holds, std::string_view wanted) const {
    if (!holds) {
      throw InputError(fmt::format("{} must be {}{}", name_.empty() ? "the file" : name_, wanted,
                                   value_.is_structured() ? "" : ", not " + value_.dump()));
    }
  }

 private:
  double number() const { return value_.get<double>(); }
  bool is_within(double least, double most) const {
    return value_.is_number() && number() >= least && number() <= most;
  }

  const Json& value_;
  std::string name_;
};

// A rate written as NaN or inf is a syntax error, so the message names the last key before it.
Json parse_json(std::string_view text) {
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    std::string place;
    const auto note_key = [&](int, Json::parse_event_t event, Json& parsed) {
      if (event == Json::parse_event_t::key) {
        place = " at or after the field " + parsed.get<std::string>();
      }
      return event != Json::parse_event_t::object_end;
    };
    std::ignore = Json::parse(text, note_key, /*allow_exceptions=*/false, /*ignore_comments=*/true);
    const std::string_view cause = error.what();
    throw InputError(fmt::format("not JSON{}: {}", place, cause.substr(cause.find(' ') + 1)));
  }
}

Overheads overheads_from(const Field& line) {
  Overheads costs{line["send_overhead_us"].time(), line["receive_overhead_us"].time()};
  line.read_optional("gap_us", costs.gap, &Field::time);
  line.read_optional("send_ns_per_byte", costs.send_per_byte, &Field::byte_cost);
  line.read_optional("receive_ns_per_byte", costs.receive_per_byte, &Field::byte_cost);
  return costs;
}

Protocol protocol_from(const Field& line) {
  Protocol protocol;
  line.read_optional("eager_limit_bytes", protocol.eager_limit, &Field::whole_number);
  line.read_optional("sent_ahead_bytes", protocol.sent_ahead, &Field::whole_number);
  line.read_optional("buffer_bytes", protocol.buffer, &Field::whole_number);
  line.read_optional("progress_needs_sender", protocol.needs_sender, &Field::truth);
  line.read_optional("progress_needs_receiver", protocol.needs_receiver, &Field::truth);
  return protocol;
}

std::vector<RankSpeed> speeds_from(const std::vector<Field>& lines) {
  std::vector<RankSpeed> speeds;
  std::map<std::int64_t, int> renumbered;
  for (const Field& line : lines) {
    line["rank"].require(line["rank"].whole_number() == std::ssize(speeds),
                         fmt::format("{}, its place in the list", speeds.size()));
    const auto node = renumbered.try_emplace(line["node"].whole_number(), renumbered.size()).first;
    const Overheads costs = overheads_from(line);
    speeds.push_back({.send_overhead = costs.send,
                      .receive_overhead = costs.receive,
                      .latency = line["latency_us"].time(),
                      .link = line["link_mbit_s"].rate(),
                      .combine = line["combine_mbit_s"].rate(),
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
  explicit RackNumbers(const std::vector<Field>& lines) {
    for (const Field& line : lines) {
      line["rack"].require(places_.try_emplace(line["rack"].whole_number(), places_.size()).second,
                           "a number that no other rack has");
    }
  }

  int operator()(const Field& number) const {
    const auto found = places_.find(number.whole_number());
    number.require(found != places_.end(), "a rack that the field racks lists");
    return found->second;
  }

 private:
  std::map<std::int64_t, int> places_;
};

void read_racks(const Field& file, Platform& platform) {
  const std::vector<Field> lines = file.has("racks") && !file["racks"].is_empty_list()
                                       ? file["racks"].items()
                                       : std::vector<Field>{};
  const RackNumbers place_of{lines};
  for (const Field& line : lines) {
    if (!line.has("uplink_mbit_s")) {
      throw InputError(fmt::format("rack {} has no uplink: its field uplink_mbit_s is missing",
                                   line["rack"].whole_number()));
    }
    Rack& rack = platform.racks.emplace_back(Rack{line["uplink_mbit_s"].rate()});
    line.read_optional("latency_us", rack.latency, &Field::time);
    line.read_optional("parent", rack.parent, place_of);
  }
  for (int first = 0; first < std::ssize(lines); ++first) {
    int rack = first;
    for (int depth = 1; (rack = platform.racks[rack].parent) != no_rack; ++depth) {
      if (rack == first) {
        throw InputError(fmt::format("rack {} is below itself: the racks' parents form a cycle",
                                     lines[first]["rack"].whole_number()));
      }
      if (depth == max_rack_depth) {
        throw InputError(fmt::format("the parents of rack {} form a cycle, or are over {} deep",
                                     lines[first]["rack"].whole_number(), max_rack_depth));
      }
    }
  }
  std::map<int, Rank> first_on_node;
  Rank rank = 0;
  for (const Field& line : file["ranks"].items()) {
    RankSpeed& speed = platform.speeds[rank];
    line.read_optional("rack", speed.rack, place_of);
    const Rank first = first_on_node.try_emplace(speed.node, rank).first->second;
    if (platform[first].rack != speed.rack) {
      throw InputError(fmt::format("ranks {} and {} share node {}, but are in different racks",
                                   first, rank, line["node"].whole_number()));
    }
    ++rank;
  }
}

Platform platform_from(const Field& file, std::optional<int> expected_ranks) {
  file["format"].require(file["format"].text() == format_name, fmt::format("\"{}\"", format_name));
  file["format_version"].require(file["format_version"].whole_number() == format_version,
                                 fmt::format("{} for this version of collbench", format_version));
  const std::vector<Field> lines = file["ranks"].items();
  if (expected_ranks && *expected_ranks != std::ssize(lines)) {
    throw InputError(fmt::format("the field ranks lists {} ranks, but this run has {}",
                                 lines.size(), *expected_ranks));
  }
  Platform platform{.speeds = speeds_from(lines),
                    .burst = file["burst_bytes"].whole_number(),
                    .within_node = file["within_node"].path(),
                    .node_kind = file["node_kind"].text()};
  file.read_optional("network_protocol", platform.network_protocol, protocol_from);
  file.read_optional("node_protocol", platform.node_protocol, protocol_from);
  file.read_optional("node_overheads", platform.node_overheads, overheads_from);
  file.read_optional("port_queue_bytes", platform.port_queue, &Field::whole_number);
  file.read_optional("fits_a_tree", platform.fits_a_tree, &Field::truth);
  read_racks(file, platform);
  if (file.has("pairs")) {
    for (const Field& row : file["pairs"].item_per_rank(platform.ranks())) {
      for (const Field& pair : row.item_per_rank(platform.ranks())) {
        platform.pairs.push_back(pair.path());
      }
    }
  }
  return platform;
}

std::string format_path(const Path& path) {
  return fmt::format(R"({{"latency_us": {}, "rate_mbit_s": {}}})", to_us(path.latency),
                     path.rate.mbit());
}

// Optional fields are left out where they hold what is assumed without them.
std::string format_overheads(const Overheads& costs) {
  const auto in_ns = [](ByteCost cost) { return static_cast<double>(cost.picoseconds) / 1000; };
  std::string text = fmt::format(R"("send_overhead_us": {}, "receive_overhead_us": {})",
                                 to_us(costs.send), to_us(costs.receive));
  if (costs != Overheads{costs.send, costs.receive}) {
    text +=
        fmt::format(R"(, "gap_us": {}, "send_ns_per_byte": {}, "receive_ns_per_byte": {})",
                    to_us(costs.gap), in_ns(costs.send_per_byte), in_ns(costs.receive_per_byte));
  }
  return text;
}

std::string format_protocol(const Protocol& protocol) {
  return fmt::format(R"({{"eager_limit_bytes": {}, "sent_ahead_bytes": {}, "buffer_bytes": {}, )"
                     R"("progress_needs_sender": {}, "progress_needs_receiver": {}}})",
                     protocol.eager_limit, protocol.sent_ahead, protocol.buffer,
                     protocol.needs_sender, protocol.needs_receiver);
}

std::string format_rank(Rank rank, const RankSpeed& speed) {
  return fmt::format(R"({{"rank": {}, "node": {}, {}"link_mbit_s": {}, "latency_us": {}, {}, )"
                     R"("combine_mbit_s": {}}})",
                     rank, speed.node,
                     speed.rack == no_rack ? "" : fmt::format(R"("rack": {}, )", speed.rack),
                     speed.link.mbit(), to_us(speed.latency),
                     format_overheads({speed.send_overhead, speed.receive_overhead, speed.gap,
                                       speed.send_per_byte, speed.receive_per_byte}),
                     speed.combine.mbit());
}

std::string format_rack(int number, const Rack& rack) {
  return fmt::format(R"({{"rack": {}, "uplink_mbit_s": {}, "latency_us": {}{}}})", number,
                     rack.uplink.mbit(), to_us(rack.latency),
                     rack.parent == no_rack ? "" : fmt::format(R"(, "parent": {})", rack.parent));
}

std::string format_pairs_from(Rank from, const Platform& platform) {
  std::vector<std::string> paths;
  for (Rank to = 0; to < platform.ranks(); ++to) {
    paths.push_back(format_path(platform.path(from, to)));
  }
  return "[" + join(paths, ", ") + "]";
}

template <class Format>
std::string list_of_lines(std::string_view key, int count, Format format) {
  std::vector<std::string> lines;
  for (int line = 0; line < count; ++line) {
    lines.push_back(format(line));
  }
  return fmt::format("\"{}\": [\n    {}\n  ]", key, join(lines, ",\n    "));
}

}  // namespace

std::string format_platform(const Platform& platform) {
  std::vector<std::string> fields{
      fmt::format(R"("format": "{}")", format_name),
      fmt::format(R"("format_version": {})", format_version),
      R"("node_kind": )" +
          Json(platform.node_kind).dump(-1, ' ', false, Json::error_handler_t::replace),
      fmt::format(R"("burst_bytes": {})", platform.burst),
      R"("within_node": )" + format_path(platform.within_node)};
  if (platform.network_protocol != Protocol{}) {
    fields.push_back(R"("network_protocol": )" + format_protocol(platform.network_protocol));
  }
  if (platform.node_protocol != Protocol{}) {
    fields.push_back(R"("node_protocol": )" + format_protocol(platform.node_protocol));
  }
  if (platform.node_overheads) {
    fields.push_back(R"("node_overheads": {)" + format_overheads(*platform.node_overheads) + "}");
  }
  if (platform.port_queue) {
    fields.push_back(fmt::format(R"("port_queue_bytes": {})", *platform.port_queue));
  }
  if (!platform.fits_a_tree) {
    fields.emplace_back(R"("fits_a_tree": false)");
  }
  if (!platform.racks.empty()) {
    fields.push_back(list_of_lines("racks", static_cast<int>(platform.racks.size()), [&](int rack) {
      return format_rack(rack, platform.racks[rack]);
    }));
  }
  fields.push_back(list_of_lines("ranks", platform.ranks(),
                                 [&](Rank rank) { return format_rank(rank, platform[rank]); }));
  if (!platform.pairs.empty()) {
    fields.push_back(list_of_lines("pairs", platform.ranks(),
                                   [&](Rank rank) { return format_pairs_from(rank, platform); }));
  }
  return "{\n  " + join(fields, ",\n  ") + "\n}\n";
}

Platform parse_platform(std::string_view json, const std::string& origin,
                        std::optional<int> expected_ranks) {
  try {
    return platform_from({parse_json(json), ""}, expected_ranks);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

Platform read_platform(const std::string& path, std::optional<int> expected_ranks) {
  return parse_platform(read_file(path, "the platform file", size_limit), path, expected_ranks);
}

}  // namespace collbench
