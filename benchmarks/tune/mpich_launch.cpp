#include "benchmarks/tune/mpich_launch.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "harness/results/launch.hpp"

namespace collbench {

// MPICH has no call that gives them, but holds them as one text in its library.
std::string built_in_mpich_rules() {
  const std::vector<ForcedAlgorithm> algorithms = forced_algorithms(Collective::bcast);
  if (algorithms.empty() || algorithms[0].origin != ForcedAlgorithm::Origin::mpich) {
    throw InputError("--mpich-rules needs a collbench that was built with MPICH");
  }
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &library);
  const std::string bytes =
      library.dli_fname != nullptr ? read_file(library.dli_fname, "MPICH's library", GiB) : "";
  const std::size_t inside = bytes.find("\"algorithm=MPIR_Bcast_intra_binomial\"");
  std::string rules = inside != std::string::npos ? &bytes[bytes.rfind('\0', inside) + 1] : "";
  if (!rules.starts_with("{\"collective=") || rules.find("comm_type=intra") == std::string::npos) {
    throw InputError("--mpich-rules knows the rules of MPICH 4 and 5.0, and this one has others");
  }
  return rules;
}

std::string mpich_rules_command(const std::string& rules_file, int ranks,
                                const std::vector<Collective>& collectives) {
  std::string command =
      fmt::format("mpirun -np {} -genv MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE {}", ranks,
                  shell_word(std::filesystem::absolute(rules_file)));
  // Or the device would choose before the file is asked.
  for (const Collective collective : collectives) {
    command +=
        fmt::format(" -genv MPIR_CVAR_{}_DEVICE_COLLECTIVE 0", upper_case(name_of(collective)));
  }
  return command + " ./app";
}

}  // namespace collbench
