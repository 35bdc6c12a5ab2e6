#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/schedule/schedule.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// What can be benchmarked. The last two involve only the root and its partner.
enum class Collective {
  bcast,
  gather,
  gatherv,
  reduce,
  allreduce,
  alltoallv,
  barrier,
  scatter,
  allgather,
  alltoall,
  pingpong,
  overlap,
};

const std::vector<Collective>& all_collectives();
// Those that the application library and the preload offer: bcast to alltoallv.
const std::vector<Collective>& library_collectives();
bool is_in_library(Collective collective);
std::string name_of(Collective collective);
// Throws InputError.
Collective parse_collective(std::string_view name);

bool has_root(Collective collective);
bool combines(Collective collective);
bool has_traffic(Collective collective);
bool has_size(Collective collective);
bool is_point_to_point(Collective collective);

// What a result row says of a call that takes this long: for pingpong half, as OSU and IMB do.
Time reported_time(Collective collective, Time whole_call);

// One call of a collective, over packed buffers.
//
//               input                       output
//   bcast       none                        the message; the root starts with it
//   gather(v)   the rank's block            at the root, all blocks in rank order
//   reduce      the rank's vector           at the root, the result
//   allreduce   the rank's vector           the result
//   alltoall(v) its blocks, by receiver     its blocks, by sender
//   barrier     none                        none
//   scatter     at the root, all blocks     the rank's block
//   allgather   the rank's block            all blocks in rank order
//   pingpong    at the root, the message    the message, at the partner and back at the root
//   overlap     at the root, the message    at the partner, the message
struct Problem {
  Collective collective = Collective::bcast;
  int ranks = 1;
  Rank root = 0;
  // Per rank. Unused where there is traffic.
  Bytes bytes = 0;
  // Reductions cut only at multiples of this.
  Bytes element_size = 1;
  bool commutative = true;
  // As MPI_IN_PLACE: a rank that has an output finds its input there (see input_in_output).
  // Only for the gathers, the reductions and the alltoalls.
  bool in_place = false;
  // For alltoallv, and for gatherv, which uses the root's column. Unless a variant needs all
  // counts, it may hold just the building rank's own row and column.
  std::shared_ptr<const Traffic> traffic;

  Bytes input_size(Rank rank) const;
  Bytes output_size(Rank rank) const;
  Range whole_input(Rank rank) const { return {Buffer::input, 0, input_size(rank)}; }
  Range whole_output(Rank rank) const { return {Buffer::output, 0, output_size(rank)}; }

  // Gather, gatherv and allgather: where an output holds a rank's block.
  Range gathered_block(Rank rank) const;
  // Alltoall, alltoallv and scatter: where the sender's input and the receiver's output hold a
  // block.
  Range sent_block(Rank from, Rank to) const;
  Range received_block(Rank from, Rank to) const;

  // Pingpong and overlap: the rank before the root. For root 0 that is the last, which mpirun's
  // usual placements put on another node.
  Rank partner() const { return (root + ranks - 1) % ranks; }

  bool is_in_place(Rank rank) const;
  // Where a rank that works in place finds its input.
  Range input_in_output(Rank rank) const;
};

}  // namespace collbench
