#include "collectives/engine/settings.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/base/units.hpp"

namespace collbench {
namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : std::string{trim(value)};
}

}  // namespace

Settings Settings::from_environment(Idle idle) {
  return {variable("COLLBENCH_TUNING"),       variable("COLLBENCH_FORCE"),
          variable("COLLBENCH_ADAPT"),        variable("COLLBENCH_REPORT"),
          variable("COLLBENCH_HOST_BUFFERS"), variable("COLLBENCH_PLATFORM"),
          variable("COLLBENCH_AUTO"),         idle};
}

bool is_switched_on(const std::string& variable, const std::string& value) {
  const std::string word = upper_case(value);
  if (word == "1" || word == "ON" || word == "YES" || word == "TRUE") {
    return true;
  }
  if (word.empty() || word == "0" || word == "OFF" || word == "NO" || word == "FALSE") {
    return false;
  }
  throw InputError(fmt::format("{} must be 1 or 0, not '{}'", variable, value));
}

std::string file_text(const Settings& settings) {
  if (!settings.tuning_file.empty()) {
    return read_file(settings.tuning_file, "the tuning file", 64 * MiB);
  }
  return settings.platform_file.empty()
             ? ""
             : read_file(settings.platform_file, "the platform file", 64 * MiB);
}

}  // namespace collbench
