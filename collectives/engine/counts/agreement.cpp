#include "collectives/engine/counts/agreement.hpp"

#include <cstring>

#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/selection/traffic_shape.hpp"

namespace collbench {
namespace {

// The library's temporary buffers need not be aligned for more than bytes.
void join_counts(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    std::byte* const target = static_cast<std::byte*>(in_out) + i * sizeof(AgreedCounts);
    AgreedCounts one;
    AgreedCounts other;
    std::memcpy(&one, static_cast<std::byte*>(in) + i * sizeof one, sizeof one);
    std::memcpy(&other, target, sizeof other);
    const AgreedCounts both{one.digest + other.digest, joined(one.summary, other.summary)};
    std::memcpy(target, &both, sizeof both);
  }
}

OwnedType agreed_counts_type() {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(PMPI_Type_contiguous(sizeof(AgreedCounts), MPI_BYTE, &type));
  return commit(type);
}

struct CountsReduction {
  OwnedType type = agreed_counts_type();
  OwnedOp op = create_op(join_counts, /*commutative=*/true);
};

std::uint64_t digest_of_row(const Traffic& traffic, Rank from) {
  std::uint64_t digest = 0;
  for (const Block& block : traffic.sent_by(from)) {
    const std::uint64_t cell = std::uint64_t{1} * from * traffic.ranks() + block.peer;
    digest += scramble(scramble(cell + 1) + block.size);
  }
  return digest;
}

}  // namespace

std::shared_ptr<const Traffic> own_traffic(const Arguments& call, const CallLayout& layout,
                                           Rank rank, int ranks) {
  const CollectiveSpec& spec = spec_of(call.collective);
  const bool in_output = layout.used.input_is_in_output;
  const auto range_of = [&](bool is_root_alone) {
    return is_root_alone ? RankRange{call.root, call.root + 1} : RankRange{0, ranks};
  };
  const RankRange senders = range_of(spec.sources == Sources::root);
  const RankRange receivers = range_of(spec.receivers == Receivers::root);
  std::vector<Transfer> cells;
  for (Rank from = senders.first; from < senders.end; ++from) {
    if (from != rank && receivers.contains(rank)) {
      cells.push_back({from, rank, block_size(call.receive, layout.receive, from)});
    }
    for (Rank to = receivers.first; from == rank && to < receivers.end; ++to) {
      // The root of a gatherv may send less than it has room for, and its room decides the layout.
      const bool as_received =
          in_output || (to == rank && !sends_a_block_per_peer(call.collective));
      cells.push_back({rank, to,
                       as_received ? block_size(call.receive, layout.receive, to)
                                   : block_size(call.send, layout.send, to)});
    }
  }
  return std::make_shared<Traffic>(ranks, std::move(cells));
}

Problem problem_with(const PlanKey& key, std::shared_ptr<const Traffic> traffic) {
  const int ranks = traffic->ranks();
  return {.collective = key.collective,
          .ranks = ranks,
          .root = key.root,
          .traffic = std::move(traffic)};
}

AgreedCounts agree_on_counts(const Arguments& call, const Traffic& own, const Communicator& ranks) {
  if (has_root(call.collective)) {
    AgreedCounts all{0, summary_of(own)};
    for (Rank from = 0; from < ranks.size(); ++from) {
      all.digest += digest_of_row(own, from);
    }
    return ranks.broadcast(all, call.root);
  }
  AgreedCounts counts{digest_of_row(own, ranks.rank()), summary_at(own, ranks.rank())};
  const auto& [type, op] = ranks.attachment<CountsReduction>();
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &counts, 1, type.get(), op.get(), ranks.handle()));
  return counts;
}

Problem problem_to_choose_for(const PlanKey& key, std::shared_ptr<const Traffic> own,
                              const TrafficSummary& summary, const Communicator& ranks) {
  if (has_root(key.collective)) {
    return problem_with(key, std::make_shared<Traffic>(
                                 ranks.size(), ranks.broadcast_list(own->transfers(), key.root)));
  }
  Problem problem = problem_with(key, std::move(own));
  problem.summary = summary;
  return problem;
}

}  // namespace collbench
