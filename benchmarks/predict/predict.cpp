#include "benchmarks/common/session.hpp"
#include "benchmarks/predict/options.hpp"
#include "benchmarks/predict/predictions.hpp"

namespace collbench {

int execute(const PredictCommandOptions& options) {
  // Under mpirun, the other ranks would only write the same files again.
  if (is_output_rank()) {
    options.trace.empty() ? predict_cases(options) : predict_trace(options);
  }
  return 0;
}

}  // namespace collbench
