#pragma once

#include "benchmarks/tune/options.hpp"
#include "benchmarks/tune/tasks.hpp"
#include "benchmarks/tune/unfinished.hpp"

namespace collbench {

TuneSettings settings_of(const TuneOptions& options, const TuningTasks& tasks);

// Collective. Enters into the tasks what the output file's tuning has measured. Throws InputError
// if this command cannot go on from it.
void resume_tasks(const TuneOptions& options, const Tuning& tuning, const Sweep& sweep,
                  const Communicator& ranks, TuningTasks& tasks);

}  // namespace collbench
