#include "collectives/preload/profiler.hpp"

#include <algorithm>
#include <numeric>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench::preload {
namespace {

// Rank 0 reads every rank's samples at the end, so a large job's ranks keep fewer.
Bytes sample_budget(int world_size) {
  return std::clamp(GiB / world_size, 256 * KiB, 4 * MiB);
}

// The shares, or what this rank sends to each rank.
void read_counts(const Arguments& call, const CallLayout& layout, Rank rank,
                 std::span<Bytes> counts) {
  const bool as_received = has_shares(call.collective) || layout.used.input_is_in_output;
  const Side& side = as_received ? call.receive : call.send;
  const TypeShape& shape = as_received ? layout.receive : layout.send;
  if (spec_of(call.collective).receivers == Receivers::root) {
    counts[call.root] = block_size(side, shape, rank);
  } else if (as_received || layout.used.send) {
    for (Rank peer = 0; peer < std::ssize(counts); ++peer) {
      counts[peer] = block_size(side, shape, peer);
    }
  }
}

void measure_call(LoggedCall& logged, Collective collective, Bytes block, Rank rank, int ranks,
                  std::span<const Bytes> counts) {
  if (!is_irregular(collective)) {
    const bool gives = spec_of(collective).sources != Sources::root || rank == logged.root;
    logged.size = block;
    logged.input = (gives ? block : 0) * (sends_a_block_per_peer(collective) ? ranks : 1);
    return;
  }
  for (Rank peer = 0; peer < ranks; ++peer) {
    const bool stays = peer == rank && has_traffic(collective);
    logged.size = std::max(logged.size, stays ? 0 : counts[peer]);
  }
  const bool gives_its_share = has_shares(collective) && !combines(collective);
  logged.input = gives_its_share ? counts[rank] : std::reduce(counts.begin(), counts.end());
}

bool has_no_gaps(const Arguments& call, const CallLayout& layout, int ranks) {
  const auto is_plain = [&](const Side& side, bool is_used) {
    for (Rank peer = 0; is_used && side.types != nullptr && peer < ranks; ++peer) {
      if (side.counts[peer] > 0 && !shape_of(side.types[peer]).is_packed(side.counts[peer])) {
        return false;
      }
    }
    return true;
  };
  return layout.send.is_plain() && layout.receive.is_plain() &&
         is_plain(call.send, layout.used.send) && is_plain(call.receive, layout.used.receive);
}

CallTraits traits_of(const Arguments& call, const CallLayout& layout, int ranks) {
  const bool in_place = spec_of(call.collective).in_place != InPlace::always &&
                        (layout.used.input_is_in_output || layout.used.keeps_its_block);
  return {layout.element_size, layout.commutative, in_place, has_no_gaps(call, layout, ranks)};
}

}  // namespace

Profiler::Profiler(int world_size) : logger_{sample_budget(world_size)} {
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  has_threads_ = level == MPI_THREAD_MULTIPLE;
}

std::unique_lock<std::mutex> Profiler::lock() {
  return has_threads_ ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
}

void Profiler::add_to(std::atomic<Time::rep>& sum, Time time) const {
  if (has_threads_) {
    sum.fetch_add(time.count(), std::memory_order_relaxed);
  } else {
    sum.store(sum.load(std::memory_order_relaxed) + time.count(), std::memory_order_relaxed);
  }
}

// Nothing for an intercommunicator, or one with processes of another job.
const std::optional<CallLogger::Membership>& Profiler::membership_of(MPI_Comm comm) {
  const auto [known, is_new] = memberships_.try_emplace(comm);
  int inter = 1;
  if (is_new && PMPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS && inter == 0) {
    const std::vector<Rank> members = translate_ranks(comm, MPI_COMM_WORLD);
    if (std::ranges::count(members, MPI_UNDEFINED) == 0) {
      known->second = logger_.join(members, Communicator::borrow(comm).rank());
    }
  }
  return known->second;
}

void Profiler::add_collective(Time entered, Time left, const Arguments& call) {
  const auto locked = lock();
  LoggedCall logged{entered - started_, left - started_, call.root};
  const auto& member = membership_of(call.comm);
  std::optional<CallLayout> layout;
  if (member) {
    layout = has_size(call.collective) ? layout_of_call(call, member->rank, member->ranks)
                                       : CallLayout{};
  }
  if (!layout) {
    logger_.add_unlisted(logged.entered, logged.left);
    return;
  }
  counts_.assign(is_irregular(call.collective) ? member->ranks : 0, 0);
  if (!counts_.empty()) {
    read_counts(call, *layout, member->rank, counts_);
  }
  measure_call(logged, call.collective, layout->bytes, member->rank, member->ranks, counts_);
  logger_.add(*member, call.collective, logged, traits_of(call, *layout, member->ranks), counts_);
}

void Profiler::forget(MPI_Comm comm) {
  const auto locked = lock();
  memberships_.erase(comm);
}

RankLog Profiler::finish() {
  RankLog log = std::move(logger_.log());
  log.times.wall = now() - started_;
  log.times.point_to_point = Time{point_to_point_.load()};
  log.times.other_mpi = Time{other_mpi_.load()};
  return log;
}

}  // namespace collbench::preload
