#pragma once

#include "collectives/runtime/native/arguments.hpp"
#include "collectives/trace/record/recorder.hpp"

// The lines of blocking collectives. Arguments that MPI ignores on this rank are never read.
namespace collbench::trace {

// A rank's own block: from `own` or, if that is MPI_IN_PLACE, from the list of all blocks.
void record_block(Record& record, Operation operation, const Side& own, const Side& all, int root,
                  MPI_Comm comm);

// `own` is the vector, or in a reduce-scatter the rank's block of it.
void record_reduction(Record& record, Operation operation, const Side& own, MPI_Op op, int root,
                      MPI_Comm comm);

// What the rank sends to each member.
void record_row(Record& record, Operation operation, const Side& sent, MPI_Comm comm);

}  // namespace collbench::trace
