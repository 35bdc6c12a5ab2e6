#include "benchmarks/commands/commands.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {

int execute(const PredictCommandOptions& /*options*/) {
  throw InputError("predict is not built yet");
}

}  // namespace collbench
