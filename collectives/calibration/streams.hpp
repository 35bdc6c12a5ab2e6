#pragma once

#include <vector>

#include "collectives/calibration/effort.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// One end of a flow, which keeps a fixed number of pieces in flight.
struct Stream {
  Rank peer = no_rank;
  bool sends = false;
  int pieces = 1;
  Bytes piece_size = 1;
};

// Runs this rank's streams for some multiple of the time that a piece should be in flight. All ends
// must start together. Gives the Mbit/s of each stream that it sends, and 0 for the others.
std::vector<double> run_streams(const Communicator& ranks, const std::vector<Stream>& streams,
                                Time flight_time, Effort effort);

}  // namespace collbench
