#include "benchmarks/commands/commands.hpp"
#include "benchmarks/commands/prediction/predictions.hpp"
#include "benchmarks/commands/session.hpp"

namespace collbench {

int execute(const PredictCommandOptions& options) {
  // Under mpirun, the other ranks would only write the same files again.
  if (is_speaker()) {
    options.trace.empty() ? predict_cases(options) : predict_trace(options);
  }
  return 0;
}

}  // namespace collbench
