#include "collectives/runtime/native/packed_arguments.hpp"

#include <algorithm>
#include <numeric>

namespace collbench {
namespace {

// The peers that MPI's arrays of counts have an entry for.
std::vector<Rank> listed_peers(const Problem& problem, std::span<const Block> neighbours) {
  std::vector<Rank> peers;
  if (is_neighbourhood(problem.collective)) {
    std::ranges::transform(neighbours, std::back_inserter(peers), &Block::peer);
  } else {
    peers.resize(problem.ranks);
    std::iota(peers.begin(), peers.end(), 0);
  }
  return peers;
}

}  // namespace

void PackedArguments::Layout::add(Range block, Bytes unit) {
  counts.push_back(to_count(block.size / unit));
  offsets.push_back(to_count(block.offset / unit));
  wide_offsets.push_back(block.offset);
  types.push_back(MPI_BYTE);
}

Side PackedArguments::Layout::side(Bytes count) const {
  return {.count = to_count(count),
          .type = MPI_BYTE,
          .counts = counts.data(),
          .displacements = offsets.data(),
          .types = types.data(),
          .wide_displacements = wide_offsets.data()};
}

PackedArguments::PackedArguments(const Problem& problem, const Communicator& communicator)
    : arguments_{.collective = problem.collective,
                 .root = problem.root,
                 .comm = communicator.handle()},
      combines_{combines(problem.collective)},
      input_is_in_place_{problem.is_in_place(communicator.rank())},
      output_is_in_place_{problem.keeps_its_block(communicator.rank())} {
  const Rank rank = communicator.rank();
  const Bytes unit = combines_ ? problem.element_size : 1;
  if (!is_irregular(problem.collective)) {
    arguments_.send = arguments_.receive = sent_.side(problem.bytes / unit);
    return;
  }
  const Bytes input = problem.input_size(rank);
  const Bytes output = problem.output_size(rank);
  to_count(communicator.max(std::max(input, output)) / unit);
  const std::span<const Block> none;
  const auto to = listed_peers(problem, problem.traffic ? problem.traffic->sent_by(rank) : none);
  const auto from =
      listed_peers(problem, problem.traffic ? problem.traffic->received_by(rank) : none);
  for (const Rank peer : to) {
    sent_.add(problem.sent_block(rank, peer), unit);
  }
  for (const Rank peer : from) {
    received_.add(combines_ ? Range{} : problem.received_block(peer, rank), unit);
  }
  // MPI refuses null arrays, even from a rank without neighbours.
  sent_.add({}, unit);
  received_.add({}, unit);
  const bool is_equal = problem.spec().sizes == Sizes::equal;
  // Also for a side without neighbours: Open MPI does nothing if either count is 0.
  const int block = std::max(sent_.counts[0], received_.counts[0]);
  arguments_.send = sent_.side(is_equal ? block : input / unit);
  arguments_.receive = received_.side(is_equal ? block : output / unit);
  if (is_neighbourhood(problem.collective)) {
    arguments_.comm = graph_.emplace(communicator.with_neighbours(from, to)).handle();
  }
}

}  // namespace collbench
