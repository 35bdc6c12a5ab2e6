#include "collectives/engine/plans/planning.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/channel.hpp"

namespace collbench {
namespace {

// Every transfer is reported by one rank: its sender or, in a gatherv, the root.
template <class Visit>
void each_own_transfer(const Arguments& call, const CallLayout& layout, const Communicator& ranks,
                       Visit visit) {
  const bool gathers = call.collective == Collective::gatherv;
  if (gathers && ranks.rank() != call.root) {
    return;
  }
  const bool as_received = gathers || call.in_place();
  const int* const counts = as_received ? call.receive.counts : call.send.counts;
  const Bytes element = as_received ? layout.receive.size : layout.send.size;
  for (Rank peer = 0; peer < ranks.size(); ++peer) {
    if (const Bytes size = counts[peer] * element; size > 0) {
      visit(gathers ? Transfer{peer, call.root, size} : Transfer{ranks.rank(), peer, size});
    }
  }
}

std::vector<Block> one_block(Bytes size) {
  return size > 0 ? std::vector{Block{0, 0, size}} : std::vector<Block>{};
}

void record_blocks(ReadyPlan& plan, const Problem& problem, Rank rank) {
  plan.sent = one_block(problem.input_size(rank));
  plan.received = one_block(problem.output_size(rank));
  if (problem.collective == Collective::alltoallv) {
    const auto row = problem.traffic->sent_by(rank);
    plan.sent.assign(row.begin(), row.end());
  }
  if (has_traffic(problem.collective)) {
    const auto column = problem.traffic->received_by(rank);
    plan.received.assign(column.begin(), column.end());
  } else if (problem.collective == Collective::gather && rank == problem.root) {
    plan.received.clear();
    for (Rank peer = 0; peer < problem.ranks; ++peer) {
      plan.received.push_back({peer, peer * problem.bytes, problem.bytes});
    }
  }
}

Bytes memory_needed_by(const ReadyPlan& plan, const CompiledSchedule* compiled) {
  // With the execution's queues and the step's list of dependencies.
  constexpr Bytes per_step = 2 * sizeof(Step);
  Bytes needed = (std::ssize(plan.sent) + std::ssize(plan.received)) * Bytes{sizeof(Block)};
  if (compiled != nullptr) {
    needed += compiled->schedule.scratch_size + std::ssize(compiled->schedule.steps) * per_step;
  }
  return needed;
}

}  // namespace

PlanKey key_of(const Arguments& call, const CallLayout& layout) {
  const bool in_place = call.collective == Collective::allreduce && call.in_place();
  return {call.collective,     call.root,          layout.bytes,
          layout.element_size, layout.commutative, in_place};
}

std::uint64_t agree_on_pattern(const Arguments& call, const CallLayout& layout,
                               const Communicator& ranks) {
  std::uint64_t digest = 0;
  each_own_transfer(call, layout, ranks, [&](const Transfer& transfer) {
    const std::uint64_t cell = std::uint64_t{1} * transfer.from * ranks.size() + transfer.to;
    digest += scramble(scramble(cell + 1) + transfer.size);
  });
  if (call.collective == Collective::gatherv) {
    return ranks.broadcast(digest, call.root);
  }
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UINT64_T, MPI_SUM, ranks.handle()));
  return digest;
}

std::shared_ptr<const Traffic> exchange_traffic(const Arguments& call, const CallLayout& layout,
                                                const Communicator& ranks) {
  std::vector<Transfer> own;
  each_own_transfer(call, layout, ranks,
                    [&](const Transfer& transfer) { own.push_back(transfer); });
  return std::make_shared<Traffic>(ranks.size(), ranks.allgatherv(own));
}

void prepare_plan(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                  Communicator& ranks, const Platform& platform) {
  Prepared prepared;
  try {
    connect(ranks);
    const RunContext context{
        .communicator = ranks, .platform = platform, .scratch = Workspace::Source::pool};
    // Not Variant::prepare, which would exchange the counts again.
    prepared = variant.make(problem, context, variant.parameters);
  } catch (const Unsupported&) {
    return;
  }
  plan.runnable = std::move(prepared.runnable);
  plan.variant = variant.name();
  record_blocks(plan, problem, ranks.rank());
  plan.footprint = ranks.max(memory_needed_by(plan, prepared.compiled.get()));
}

Bytes busiest_rank(const Problem& problem) {
  Bytes max_size = 0;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    max_size = std::max({max_size, problem.input_size(rank), problem.output_size(rank)});
  }
  return max_size;
}

}  // namespace collbench
