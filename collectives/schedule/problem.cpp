#include "collectives/schedule/problem.hpp"

#include "collectives/schedule/errors.hpp"
#include "collectives/schedule/text.hpp"

namespace collbench {
namespace {

using enum Collective;

const std::vector<std::string>& names() {
  static const std::vector<std::string> in_enum_order{"bcast",  "gather",    "gatherv",
                                                      "reduce", "allreduce", "alltoallv"};
  return in_enum_order;
}

}  // namespace

const std::vector<Collective>& all_collectives() {
  static const std::vector all{bcast, gather, gatherv, reduce, allreduce, alltoallv};
  return all;
}

std::string name_of(Collective collective) {
  return names()[static_cast<std::size_t>(collective)];
}

Collective parse_collective(std::string_view name) {
  for (const Collective collective : all_collectives()) {
    if (name_of(collective) == name) {
      return collective;
    }
  }
  throw InputError(unknown_name("collective", name, names()));
}

bool has_root(Collective collective) {
  return collective != allreduce && collective != alltoallv;
}

bool combines(Collective collective) {
  return collective == reduce || collective == allreduce;
}

bool has_traffic(Collective collective) {
  return collective == gatherv || collective == alltoallv;
}

Bytes Problem::input_size(Rank rank) const {
  if (has_traffic(collective)) {
    return traffic->total_sent(rank);
  }
  return collective == bcast ? 0 : bytes;
}

Bytes Problem::output_size(Rank rank) const {
  if (has_traffic(collective)) {
    return traffic->total_received(rank);
  }
  if (collective == bcast || collective == allreduce) {
    return bytes;
  }
  if (rank != root) {
    return 0;
  }
  return collective == gather ? ranks * bytes : bytes;
}

Range Problem::gathered_block(Rank rank) const {
  return collective == gatherv ? received_block(rank, root)
                               : Range{Buffer::output, rank * bytes, bytes};
}

Range Problem::sent_block(Rank from, Rank to) const {
  const Block block = traffic->at_sender(from, to);
  return {Buffer::input, block.offset, block.size};
}

Range Problem::received_block(Rank from, Rank to) const {
  const Block block = traffic->at_receiver(from, to);
  return {Buffer::output, block.offset, block.size};
}

bool Problem::is_in_place(Rank rank) const {
  return in_place && collective != bcast && (!has_root(collective) || rank == root);
}

Range Problem::input_in_output(Rank rank) const {
  return collective == gather || collective == gatherv ? gathered_block(rank) : whole_output(rank);
}

}  // namespace collbench
