#include "benchmarks/tune/ompi_launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "harness/results/launch.hpp"

namespace collbench {
namespace {

std::string chosen_components() {
  const char* const value = std::getenv("OMPI_MCA_coll");
  return value != nullptr ? value : "";
}

}  // namespace

void launch_as_ompi_rules_need(const std::vector<std::string>& arguments) {
  const auto names_rules = [](const std::string& word) {
    return word == "--ompi-rules" || word.starts_with("--ompi-rules=");
  };
  if (std::ranges::any_of(arguments, names_rules) && arguments[0] == "tune") {
    setenv("OMPI_MCA_coll", without_rivals_of_tuned(chosen_components()).c_str(), /*overwrite=*/1);
    // The new rules will take the place of a site's.
    setenv("OMPI_MCA_coll_tuned_dynamic_rules_filename", "", /*overwrite=*/1);
  }
}

void require_tuned_first(bool spans_nodes) {
  if (!ompi_settings().priorities.contains("tuned")) {
    throw InputError("--ompi-rules needs Open MPI with its `tuned` component");
  }
  const std::string above = join(components_above_tuned(ompi_settings(), spans_nodes), ",");
  if (!above.empty()) {
    throw InputError(fmt::format(
        "Open MPI would run {0} and pass over the rules; launch with --mca coll ^{0}", above));
  }
}

std::string ompi_rules_command(const std::string& rules_file, int ranks) {
  // Each rank opens the file from its own folder, and says nothing if it is not there.
  return fmt::format(
      "mpirun -np {} --mca coll {} --mca coll_tuned_use_dynamic_rules 1 "
      "--mca coll_tuned_dynamic_rules_filename {} ./app",
      ranks, shell_word(chosen_components()), shell_word(std::filesystem::absolute(rules_file)));
}

}  // namespace collbench
