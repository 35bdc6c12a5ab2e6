#pragma once

#include <string>

namespace collbench {

// What happens when the settings name no tuning file and force no variant.
enum class Idle { pass_on, choose };

// What one rank was told, unchecked. Policy checks it, together with the other ranks.
struct Settings {
  std::string tuning_file;
  std::string force;
  std::string adapt;
  std::string report;
  std::string host_buffers;
  // Stands in for calibration. A tuning file outranks it.
  std::string platform_file;
  // Asks for Idle::choose.
  std::string automatic;
  Idle idle = Idle::pass_on;
  // Whether the ranks connect and find their platform even if all calls are to be passed on. It
  // must be the same on all ranks.
  bool always_sets_up = true;

  static Settings from_environment(Idle idle);

  bool is_empty() const {
    return tuning_file.empty() && force.empty() && adapt.empty() && report.empty() &&
           platform_file.empty() && automatic.empty();
  }
};

// Throws InputError, which names the variable.
bool is_switched_on(const std::string& variable, const std::string& value);

// Of the tuning file, or else of the platform file, or else empty. Throws InputError.
std::string file_text(const Settings& settings);

}  // namespace collbench
