#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectives/base/errors.hpp"

namespace collbench {

// Where a config file set each flag. Many values can be checked only once MPI or other flags are
// known, and their faults still need a line.
class ConfigLines {
 public:
  // The flag, as in "--root", has `values` values now, and the new ones are from that line.
  void add(const std::string& path, int line, const std::string& flag, std::size_t values);

  // Returns what `work` does. Its InputError gets the place of the flags that the file set, or of
  // their value with that index.
  template <class Work>
  auto check(const std::vector<std::string>& flags, Work work,
             std::optional<std::size_t> index = {}) const {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(place_of(flags, index) + error.what());
    }
  }

  // Calls `work` with each value of a flag that may be given again.
  template <class Work>
  void check_each(const std::string& flag, const std::vector<std::string>& values,
                  Work work) const {
    for (std::size_t index = 0; index < values.size(); ++index) {
      const auto on_value = [&] { work(values[index]); };
      check({flag}, on_value, index);
    }
  }

  // "sweep.conf, line 3: ", or nothing if the file set none of the flags.
  std::string place_of(const std::vector<std::string>& flags,
                       std::optional<std::size_t> index = {}) const;

 private:
  std::string path_;
  // One for each value.
  std::map<std::string, std::vector<int>> lines_;
};

}  // namespace collbench
