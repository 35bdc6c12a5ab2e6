#include "collectives/runtime/native/ompi_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/text.hpp"

namespace collbench {

std::vector<std::string> components_above_tuned(const OmpiSettings& settings, bool spans_nodes) {
  std::vector<std::string> above;
  const auto tuned = settings.priorities.find("tuned");
  for (const auto& [name, priority] : settings.priorities) {
    const bool declines = name == "han" && !spans_nodes;
    if (name != "tuned" && !declines &&
        (tuned == settings.priorities.end() || priority >= tuned->second)) {
      above.push_back(name);
    }
  }
  return above;
}

// It came in 4.1, and 5.0.0 to 5.0.3 lose it.
bool takes_component_hint(const OmpiSettings& settings) {
  const std::array<int, 3>& version = settings.version;
  return version >= std::array{5, 0, 4} || (version[0] == 4 && version[1] >= 1);
}

std::string obstacle_to_forcing(const OmpiSettings& settings, bool spans_nodes) {
  if (settings.version[0] < 5 && !settings.rules_file.empty()) {
    return fmt::format(
        "before Open MPI 5 the rules file {} outranks a forced algorithm; "
        "unset coll_tuned_dynamic_rules_filename",
        settings.rules_file);
  }
  const std::string above = join(components_above_tuned(settings, spans_nodes), ",");
  if (!takes_component_hint(settings) && !above.empty()) {
    return fmt::format("this Open MPI would run {0} instead; launch with --mca coll ^{0}", above);
  }
  return "";
}

std::string without_rivals_of_tuned(const std::string& components) {
  const bool excludes = components.empty() || components.starts_with('^');
  std::vector<std::string> names = split(components.substr(components.starts_with('^')), ',');
  std::erase(names, "");
  for (const char* rival : {"han", "hcoll", "ucc"}) {
    std::erase(names, rival);
    if (excludes) {
      names.emplace_back(rival);
    }
  }
  return (excludes ? "^" : "") + join(names, ",");
}

}  // namespace collbench
