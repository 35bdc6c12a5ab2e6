#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "collectives/base/text.hpp"
#include "collectives/model/platform/platform_file.hpp"

namespace collbench {
namespace {

using Json = nlohmann::json;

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
      fmt::format(R"("format": "{}")", platform_format_name),
      fmt::format(R"("format_version": {})", platform_format_version),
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
  if (platform.shared_cores) {
    fields.push_back(fmt::format(R"("shared_cores": {})", *platform.shared_cores));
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

}  // namespace collbench
