#pragma once

#include "collectives/runtime/mpi/communicator.hpp"

// A channel is a private communicator that carries our messages for any number of an application's
// communicators, each under tags of its own. With one for MPI_COMM_WORLD, serving another
// communicator takes none of MPI's context ids, and freeing it involves no other rank.
namespace collbench {

// Collective the first time. Gives a borrowed communicator its tags on a channel that all its
// ranks hold, or on a new one. Throws Unsupported, on all ranks, if neither can be had.
void connect(Communicator& ranks);

// A promise to call note_nonblocking_duplication for every one. A private copy then need not wait
// for those that it might not know of.
void promise_to_note_duplications();

}  // namespace collbench
