#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/model/predictor/message.hpp"
#include "collectives/schedule/traffic.hpp"
#include "harness/results/launch.hpp"
#include "harness/results/network_view.hpp"
#include "harness/results/row.hpp"

// The JSON that goes with a result CSV. docs/results.md describes it.
namespace collbench {

// What must be the same for two launches to belong to one sweep, by the name a user knows it by.
using Settings = std::map<std::string, std::string>;

struct Metadata {
  struct Matrix {
    std::string pattern;
    Bytes bytes = 0;
    std::shared_ptr<const Traffic> traffic;
  };

  Launch launch;
  // The largest of the launch.
  Time clock_error{};
  bool completed = false;
  std::vector<std::string> warnings;
  // Relative to the CSV; empty if there is none.
  std::string samples_file;
  std::string timeline_file;
  std::vector<Matrix> matrices;
  // One for each rank count, where it is known.
  std::vector<NetworkView> networks;
  Settings settings;
  // Which of the sweep's launches this is, from 1, where `lab` or `sim` starts several.
  int part = 1;
  int parts = 1;
  // Empty unless it stopped early when asked to.
  std::string stopped_by;
};

struct Timeline {
  CaseKey key;
  std::vector<Message> planned;
  std::vector<Message> measured;
  // With the loads of the measured call.
  std::optional<NetworkView> network;
};

// `earlier` is the file's text from the launches before this one in a sweep, or empty.
std::string format_metadata(const Metadata& metadata, const std::string& earlier);
// The text with the latest launch of this part marked as completed.
std::string mark_completed(const std::string& metadata, int part);

struct RecordedSweep {
  Settings settings;
  std::string commit;
  std::map<std::string, int> part_of_launch;
};
// Throws InputError, naming the path.
RecordedSweep parse_metadata(const std::string& text, const std::string& path);

struct TimelineEntry {
  std::string case_id;
  std::string launch_id;
  std::string text;
};
// One line, without its end.
std::string format_timeline(const Timeline& timeline, const std::string& launch_id);
// Throws InputError, naming the path.
std::vector<TimelineEntry> parse_timelines(const std::string& text, const std::string& path);

// A JSON array.
std::string format_messages(const std::vector<Message>& messages);
// A JSON object, or null.
std::string format_network(const std::optional<NetworkView>& network);
// A JSON string.
std::string format_json_text(const std::string& text);

}  // namespace collbench
