#include "harness/timing/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/supervision/abort_handler.hpp"
#include "harness/supervision/stop_request.hpp"
#include "harness/supervision/watchdog.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr Time longest_lead = 200ms;
// Beyond this, a stray message that reaches a rank still at work is too small a part to show.
constexpr Time longest_silence = 100us;

// One rank's times, counted from the start; after the exchange, the ranks' largest or sum.
struct Tally {
  Time finish;
  Time entry;
  Time lateness;
  Time notice;
  Time inside_sum;
  std::int32_t failures;
  Stop stop;
};

void merge_tallies(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    const Tally& one = static_cast<const Tally*>(from)[i];
    Tally& all = static_cast<Tally*>(into)[i];
    all = {std::max(one.finish, all.finish),     std::max(one.entry, all.entry),
           std::max(one.lateness, all.lateness), std::max(one.notice, all.notice),
           one.inside_sum + all.inside_sum,      one.failures + all.failures,
           std::max(one.stop, all.stop)};
  }
}

OwnedType make_tally_type() {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(PMPI_Type_contiguous(sizeof(Tally), MPI_BYTE, &type));
  return commit(type);
}

}  // namespace

Sampler::Sampler(const Communicator& ranks, SyncedClock& clock, Start start)
    : ranks_{ranks},
      clock_{clock},
      start_{start},
      tally_type_{make_tally_type()},
      tally_op_{create_op(merge_tallies, /*commutative=*/true)} {}

Sample Sampler::take(Runnable& runnable, const Call& call, std::span<const Time> delays,
                     std::optional<Time> gap) {
  const Time delay = delays.empty() ? 0s : delays[ranks_.rank()];
  Time start{};
  Time notice{};
  if (start_ == Start::clock) {
    const Time all_ready = ranks_.max(clock_.now());
    notice = clock_.now() - all_ready;
    start = all_ready + lead_;
  } else {
    ranks_.barrier();
    start = clock_.now();
  }
  if (gap) {
    clock_.wait_until(start + delay - *gap, ranks_.handle());
  }
  const bool enters_at_once = start_ == Start::barrier && delay == 0s;
  const Time entry = enters_at_once ? start : clock_.wait_until(start + delay);
  std::string failure;
  try {
    runnable.run(call);
  } catch (const std::exception& error) {
    failure = fmt::format("rank {}: {}", ranks_.rank(), error.what());
  }
  const Time finish = clock_.now();

  std::optional<AbortTimer> abort_timer;
  if (!failure.empty()) {
    abort_timer.emplace(failure);
  }
  clock_.wait_until(start + std::min(2 * previous_, longest_silence), ranks_.handle());
  const Tally mine{finish - start, entry - start,           entry - start - delay, notice,
                   finish - entry, failure.empty() ? 0 : 1, wanted_stop()};
  Tally all{};
  check_mpi(PMPI_Allreduce(&mine, &all, 1, tally_type_.get(), tally_op_.get(), ranks_.handle()));
  Watchdog::note_progress();
  if (all.stop != Stop::none) {
    throw Stopped{all.stop};
  }
  if (all.failures > 0) {
    throw CaseFailure(ranks_.first_text(failure));
  }

  previous_ = all.finish;
  // Up at once but not for a lone outlier's full size; down slowly.
  lead_ = std::clamp(2 * all.notice + 1us, lead_ * 7 / 8, std::min(4 * lead_, longest_lead));
  return {
      .time = all.finish,
      .from_last = all.finish - all.entry,
      .rank_mean = all.inside_sum / ranks_.size(),
      .delay_asked = delays.empty() ? 0s : std::ranges::max(delays),
      .delay_achieved = all.entry,
      .late = start_ == Start::clock && all.lateness > std::max(clock_.error(), all.finish / 50),
      .start = start,
      .own = finish - entry};
}

}  // namespace collbench
