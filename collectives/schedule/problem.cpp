#include "collectives/schedule/problem.hpp"

#include <algorithm>

namespace collbench {

bool Problem::is_receiver(Rank rank) const {
  switch (spec().receivers) {
    case Receivers::root:
      return rank == root;
    case Receivers::partner:
      return rank == partner();
    case Receivers::root_and_partner:
      return rank == root || rank == partner();
    case Receivers::all:
      break;
  }
  return true;
}

RankRange Problem::sources_of(Rank rank) const {
  if (!is_receiver(rank)) {
    return {};
  }
  switch (spec().sources) {
    case Sources::root:
      return {root, root + 1};
    case Sources::up_to_self:
      return {0, rank + 1};
    case Sources::all:
      break;
  }
  return {0, ranks};
}

Bytes Problem::input_size(Rank rank) const {
  if (has_traffic(collective)) {
    return traffic->total_sent(rank);
  }
  if (!has_size(collective) || !is_source(rank) || spec().in_place == InPlace::always) {
    return 0;
  }
  return spec().input == Input::block_per_receiver ? ranks * bytes : bytes;
}

Bytes Problem::output_size(Rank rank) const {
  if (has_traffic(collective)) {
    return traffic->total_received(rank);
  }
  const int sources = has_size(collective) ? sources_of(rank).count() : 0;
  return (combines(collective) ? std::min(sources, 1) : sources) * bytes;
}

Range Problem::sent_block(Rank from, Rank to) const {
  if (!has_traffic(collective)) {
    return {Buffer::input, spec().input == Input::block_per_receiver ? to * bytes : 0, bytes};
  }
  const Block block = traffic->at_sender(from, to);
  return {Buffer::input, block.offset, block.size};
}

Range Problem::received_block(Rank from, Rank to) const {
  if (!has_traffic(collective)) {
    const bool has_one_block = spec().sources == Sources::root || combines(collective);
    return {Buffer::output, has_one_block ? 0 : from * bytes, bytes};
  }
  const Block block = traffic->at_receiver(from, to);
  return {Buffer::output, block.offset, block.size};
}

std::vector<ExpectedBlock> Problem::expected_blocks(Rank rank) const {
  std::vector<ExpectedBlock> blocks;
  const auto expect = [&](RankRange sources) {
    blocks.push_back(
        {received_block(sources.first, rank), sources, sent_block(sources.first, rank).offset});
  };
  const RankRange sources = output_size(rank) > 0 ? sources_of(rank) : RankRange{};
  if (has_traffic(collective)) {
    for (const Block& block : traffic->received_by(rank)) {
      expect({block.peer, block.peer + 1});
    }
  } else if (combines(collective) && sources.count() > 0) {
    expect(sources);
  } else {
    for (Rank source = sources.first; source < sources.end; ++source) {
      expect({source, source + 1});
    }
  }
  return blocks;
}

bool Problem::is_in_place(Rank rank) const {
  return in_place && spec().in_place == InPlace::optional && is_receiver(rank);
}

// A rank with one block to give finds it where it would receive it from itself.
Range Problem::input_in_output(Rank rank) const {
  const bool has_one_block =
      spec().input == Input::one_block || spec().receivers == Receivers::root;
  return has_one_block ? received_block(rank, rank) : whole_output(rank);
}

Range Problem::initial_data(Rank rank) const {
  const bool is_in_output =
      is_in_place(rank) || (spec().in_place == InPlace::always && is_source(rank));
  return is_in_output ? input_in_output(rank) : whole_input(rank);
}

}  // namespace collbench
