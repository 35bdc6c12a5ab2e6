#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/model/message.hpp"
#include "collectives/schedule/traffic.hpp"
#include "harness/results/launch.hpp"
#include "harness/results/row.hpp"

// The JSON that goes with a result CSV. docs/results.md describes it.
namespace collbench {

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
};

struct Timeline {
  CaseKey key;
  std::vector<Message> planned;
  std::vector<Message> measured;
};

// `earlier` is the file's text from the launches before this one in a sweep, or empty.
std::string format_metadata(const Metadata& metadata, const std::string& earlier);
std::string format_timelines(const std::vector<Timeline>& timelines, const std::string& earlier);

// A JSON array.
std::string format_messages(const std::vector<Message>& messages);
// A JSON string.
std::string format_json_text(const std::string& text);

}  // namespace collbench
