#include "harness/results/growing_files.hpp"

#include <filesystem>
#include <fstream>

#include "collectives/base/text.hpp"

namespace collbench {
namespace {

namespace fs = std::filesystem;

const std::string timelines_opening =
    R"({"format":"collbench-timeline","format_version":1,"timelines":[)"
    "\n";
const std::string timelines_closing = "]}\n";

const std::string& without_torn_line(const std::string& path, bool continued) {
  if (continued && has_content(path)) {
    std::ifstream file{path, std::ios::binary};
    auto size = static_cast<std::streamoff>(fs::file_size(path));
    while (size > 0 && file.seekg(size - 1).get() != '\n') {
      --size;
    }
    fs::resize_file(path, size);
  }
  return path;
}

std::string header_in(const std::string& path, std::string otherwise) {
  if (has_content(path)) {
    std::getline(std::ifstream{path}, otherwise);
  }
  return otherwise;
}

// Whether the file is left without entries.
bool tidy_timelines(const std::string& path) {
  const std::vector<TimelineEntry> entries = GrowingTimelines::read(path);
  if (has_content(path)) {
    replace_file(path, GrowingTimelines::text_of(entries));
  }
  return entries.empty();
}

}  // namespace

GrowingCsv::GrowingCsv(const std::string& path, const std::string& header, bool continued)
    : file_{without_torn_line(path, continued), header, continued},
      ours_{header},
      theirs_{header_in(path, header)} {}

GrowingTimelines::GrowingTimelines(const std::string& path, bool continued)
    : is_empty_{!continued || tidy_timelines(path)},
      file_{path, timelines_opening + (is_special(path) ? "" : timelines_closing), continued} {}

void GrowingTimelines::append(const std::vector<Timeline>& timelines,
                              const std::string& launch_id) {
  std::string lines;
  for (const Timeline& timeline : timelines) {
    lines += (std::exchange(is_empty_, false) ? "" : ",") + format_timeline(timeline, launch_id);
    lines += '\n';
  }
  if (!lines.empty()) {
    const bool was_closed = file_.take_back(timelines_closing.size());
    file_.append(was_closed ? lines + timelines_closing : lines);
  }
}

void GrowingTimelines::finish() const {
  if (!file_.take_back(0)) {
    file_.append(timelines_closing);
  }
}

std::string GrowingTimelines::text_of(const std::vector<TimelineEntry>& entries) {
  std::string text = timelines_opening;
  for (const TimelineEntry& entry : entries) {
    text += (&entry == entries.data() ? "" : ",") + entry.text + '\n';
  }
  return text + timelines_closing;
}

std::vector<TimelineEntry> GrowingTimelines::read(const std::string& path) {
  std::string text = has_content(path) ? read_file(path, "the timeline file", GiB) : "";
  if (timelines_opening.starts_with(text)) {
    return {};
  }
  if (text.starts_with(timelines_opening) && !text.ends_with('\n' + timelines_closing)) {
    text = text.substr(0, text.rfind('\n') + 1) + timelines_closing;
  }
  return parse_timelines(text, path);
}

}  // namespace collbench
