#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectives/schedule/collective.hpp"
#include "collectives/schedule/schedule.hpp"
#include "collectives/schedule/shares.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// The ranks from `first` to before `end`.
struct RankRange {
  Rank first = 0;
  Rank end = 0;

  int count() const { return end - first; }
  bool contains(Rank rank) const { return first <= rank && rank < end; }
  bool operator==(const RankRange&) const = default;
};

// What a part of an output must hold: one rank's block, or those of several reduced.
struct ExpectedBlock {
  Range place;
  RankRange sources;
  // Where it lies in each source's input.
  Bytes origin = 0;
};

// One call of a collective, over packed buffers. An input holds a rank's blocks by receiver, and an
// output holds them by source, or reduced to one. A broadcast's root has its input in its output.
struct Problem {
  Collective collective = Collective::bcast;
  int ranks = 1;
  Rank root = 0;
  // Of one block. Unused where there are traffic or shares.
  Bytes bytes = 0;
  // Reductions cut only at multiples of this.
  Bytes element_size = 1;
  bool commutative = true;
  // As MPI_IN_PLACE: a rank that has an output finds its input there (see input_in_output).
  bool in_place = false;
  // Unless a variant needs all counts, it may hold just the building rank's own row and column.
  // Where a rank gives one block, all cells of its row have that block's size.
  std::shared_ptr<const Traffic> traffic;
  std::shared_ptr<const Shares> shares;
  // Set while `traffic` differs between ranks. A decision that they share may then read only this.
  std::optional<TrafficSummary> summary;

  const CollectiveSpec& spec() const { return spec_of(collective); }

  bool is_source(Rank rank) const;
  bool is_receiver(Rank rank) const;
  // Empty for a rank that is no receiver.
  RankRange sources_of(Rank rank) const;
  // The rank before the root. For root 0 that is the last, which mpirun's usual placements put on
  // another node.
  Rank partner() const { return (root + ranks - 1) % ranks; }

  Bytes input_size(Rank rank) const;
  Bytes output_size(Rank rank) const;
  // In place, the output buffer may hold more input than the call leaves output.
  Bytes output_capacity(Rank rank) const;
  Range whole_input(Rank rank) const { return {Buffer::input, 0, input_size(rank)}; }
  Range whole_output(Rank rank) const { return {Buffer::output, 0, output_size(rank)}; }

  // In a buffer that holds a block for each rank, the blocks of these. Not for traffic.
  Bytes share_offset(Rank rank) const { return shares ? shares->offset_of(rank) : rank * bytes; }
  Bytes share_size(Rank rank) const { return share_offset(rank + 1) - share_offset(rank); }
  Range shares_in(Range buffer, RankRange owners) const;
  Bytes largest_share() const;

  // Where the sender's input and the receiver's output hold a block.
  Range sent_block(Rank from, Rank to) const;
  Range received_block(Rank from, Rank to) const;
  Range gathered_block(Rank from) const { return received_block(from, root); }
  // The whole output, without empty blocks.
  std::vector<ExpectedBlock> expected_blocks(Rank rank) const;

  // With MPI_IN_PLACE.
  bool is_in_place(Rank rank) const;
  bool keeps_its_block(Rank rank) const;
  // Where a rank that works in place finds its input.
  Range input_in_output(Rank rank) const;
  // Where a rank's data lies when the call begins, in place or not.
  Range initial_data(Rank rank) const;
};

}  // namespace collbench
