#include "collectives/schedule/problem.hpp"

#include <algorithm>

namespace collbench {

bool Problem::is_source(Rank rank) const {
  if (spec().sources == Sources::other_end) {
    return is_receiver(rank);
  }
  return spec().sources != Sources::root || rank == root;
}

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
  return !keeps_its_block(rank);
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
    case Sources::before_self:
      return {0, rank};
    case Sources::other_end: {
      const Rank other = rank == root ? partner() : root;
      return {other, other + 1};
    }
    case Sources::all:
    case Sources::neighbours:
      break;
  }
  return {0, ranks};
}

Bytes Problem::input_size(Rank rank) const {
  const bool has_one_block = spec().input == Input::one_block;
  if (has_traffic(collective)) {
    const std::span<const Block> row = traffic->sent_by(rank);
    return has_one_block && !row.empty() ? row[0].size : traffic->total_sent(rank);
  }
  if (!has_size(collective) || !is_source(rank) || spec().in_place == InPlace::always) {
    return 0;
  }
  return has_one_block ? share_size(rank) : share_offset(ranks);
}

Bytes Problem::output_size(Rank rank) const {
  const RankRange sources = sources_of(rank);
  if (!has_size(collective) || sources.count() == 0) {
    return 0;
  }
  return has_traffic(collective) ? traffic->total_received(rank)
                                 : received_block(sources.end - 1, rank).end();
}

Bytes Problem::output_capacity(Rank rank) const {
  return std::max(output_size(rank), is_in_place(rank) ? input_size(rank) : 0);
}

Range Problem::shares_in(Range buffer, RankRange owners) const {
  const Bytes begin = share_offset(owners.first);
  return buffer.slice(begin, share_offset(owners.end) - begin);
}

Bytes Problem::largest_share() const {
  Bytes largest = share_size(0);
  for (Rank rank = 1; shares && rank < ranks; ++rank) {
    largest = std::max(largest, share_size(rank));
  }
  return largest;
}

Range Problem::sent_block(Rank from, Rank to) const {
  const bool has_one_block = spec().input != Input::block_per_receiver;
  if (has_traffic(collective)) {
    const Block block = traffic->at_sender(from, to);
    return {Buffer::input, has_one_block ? 0 : block.offset, block.size};
  }
  return has_one_block ? Range{Buffer::input, 0, share_size(from)}
                       : Range{Buffer::input, share_offset(to), share_size(to)};
}

Range Problem::received_block(Rank from, Rank to) const {
  if (has_traffic(collective)) {
    const Block block = traffic->at_receiver(from, to);
    return {Buffer::output, block.offset, block.size};
  }
  const bool has_one_block = spec().sources != Sources::all || combines(collective);
  return {Buffer::output, has_one_block ? 0 : share_offset(from), sent_block(from, to).size};
}

std::vector<ExpectedBlock> Problem::expected_blocks(Rank rank) const {
  std::vector<ExpectedBlock> blocks;
  const auto expect = [&](RankRange sources) {
    if (const Range place = received_block(sources.first, rank); place.size > 0) {
      blocks.push_back({place, sources, sent_block(sources.first, rank).offset});
    }
  };
  const RankRange sources = output_size(rank) > 0 ? sources_of(rank) : RankRange{};
  if (sources.count() == 0) {
    return blocks;
  }
  if (has_traffic(collective)) {
    for (const Block& block : traffic->received_by(rank)) {
      expect({block.peer, block.peer + 1});
    }
  } else if (combines(collective)) {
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

bool Problem::keeps_its_block(Rank rank) const {
  return in_place && spec().in_place == InPlace::root_keeps_its_block && rank == root;
}

// A rank with one block to give finds it where it would receive it from itself.
Range Problem::input_in_output(Rank rank) const {
  return spec().input == Input::one_block ? received_block(rank, rank)
                                          : Range{Buffer::output, 0, input_size(rank)};
}

Range Problem::initial_data(Rank rank) const {
  const bool is_in_output =
      is_in_place(rank) || (spec().in_place == InPlace::always && is_source(rank));
  return is_in_output ? input_in_output(rank) : whole_input(rank);
}

}  // namespace collbench
