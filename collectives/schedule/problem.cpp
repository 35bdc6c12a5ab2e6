#include "collectives/schedule/problem.hpp"

#include <algorithm>

#include "collectives/schedule/errors.hpp"
#include "collectives/schedule/text.hpp"

namespace collbench {
namespace {

using enum Collective;

const std::vector<std::string>& names() {
  static const std::vector<std::string> in_enum_order{
      "bcast",   "gather",  "gatherv",   "reduce",   "allreduce", "alltoallv",
      "barrier", "scatter", "allgather", "alltoall", "pingpong",  "overlap"};
  return in_enum_order;
}

std::vector<Collective> up_to(Collective last) {
  std::vector<Collective> collectives;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    collectives.push_back(static_cast<Collective>(index));
  }
  return collectives;
}

bool is_among(Collective collective, std::initializer_list<Collective> some) {
  return std::ranges::find(some, collective) != some.end();
}

}  // namespace

const std::vector<Collective>& all_collectives() {
  static const std::vector all = up_to(overlap);
  return all;
}

const std::vector<Collective>& library_collectives() {
  static const std::vector offered = up_to(alltoallv);
  return offered;
}

bool is_in_library(Collective collective) {
  return collective <= library_collectives().back();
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
  return !is_among(collective, {allreduce, alltoallv, barrier, allgather, alltoall});
}

bool combines(Collective collective) {
  return collective == reduce || collective == allreduce;
}

bool has_traffic(Collective collective) {
  return collective == gatherv || collective == alltoallv;
}

bool has_size(Collective collective) {
  return collective != barrier;
}

bool is_point_to_point(Collective collective) {
  return collective == pingpong || collective == overlap;
}

Time reported_time(Collective collective, Time whole_call) {
  return collective == pingpong ? whole_call / 2 : whole_call;
}

Bytes Problem::input_size(Rank rank) const {
  switch (collective) {
    case bcast:
    case barrier:
      return 0;
    case gather:
    case reduce:
    case allreduce:
    case allgather:
      return bytes;
    case gatherv:
    case alltoallv:
      return traffic->total_sent(rank);
    case scatter:
      return rank == root ? ranks * bytes : 0;
    case alltoall:
      return ranks * bytes;
    case pingpong:
    case overlap:
      return rank == root ? bytes : 0;
  }
  return 0;
}

Bytes Problem::output_size(Rank rank) const {
  switch (collective) {
    case barrier:
      return 0;
    case bcast:
    case allreduce:
    case scatter:
      return bytes;
    case gather:
      return rank == root ? ranks * bytes : 0;
    case reduce:
      return rank == root ? bytes : 0;
    case gatherv:
    case alltoallv:
      return traffic->total_received(rank);
    case allgather:
    case alltoall:
      return ranks * bytes;
    case pingpong:
      return rank == root || rank == partner() ? bytes : 0;
    case overlap:
      return rank == partner() ? bytes : 0;
  }
  return 0;
}

Range Problem::gathered_block(Rank rank) const {
  return received_block(rank, root);
}

Range Problem::sent_block(Rank from, Rank to) const {
  if (!has_traffic(collective)) {
    return {Buffer::input, to * bytes, bytes};
  }
  const Block block = traffic->at_sender(from, to);
  return {Buffer::input, block.offset, block.size};
}

Range Problem::received_block(Rank from, Rank to) const {
  if (!has_traffic(collective)) {
    return {Buffer::output, collective == scatter ? 0 : from * bytes, bytes};
  }
  const Block block = traffic->at_receiver(from, to);
  return {Buffer::output, block.offset, block.size};
}

bool Problem::is_in_place(Rank rank) const {
  return in_place && !is_among(collective, {bcast, barrier, scatter, pingpong, overlap}) &&
         (!has_root(collective) || rank == root);
}

Range Problem::input_in_output(Rank rank) const {
  return is_among(collective, {gather, gatherv, allgather}) ? gathered_block(rank)
                                                            : whole_output(rank);
}

}  // namespace collbench
