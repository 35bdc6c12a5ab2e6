#include "collectives/engine/payback/set_up_credit.hpp"

#include <algorithm>
#include <array>

#include "collectives/base/random.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// A set-up takes about a millisecond.
constexpr Time time_per_credit = std::chrono::milliseconds{250};
constexpr std::size_t max_groups_remembered = 4096;

std::uint64_t digest_of_group(const std::vector<Rank>& members) {
  std::uint64_t digest = 0;
  for (const Rank member : members) {
    digest += scramble(member + 1);
  }
  return digest;
}

}  // namespace

bool SetUpCredit::grants(MPI_Comm comm, const std::vector<Rank>& members, bool is_ready,
                         bool has_threads) {
  const std::uint64_t group = digest_of_group(members);
  std::unique_lock lock{mutex_};
  if (const auto refused = refusals_left_.find(group); refused != refusals_left_.end()) {
    if (--refused->second == 0) {
      refusals_left_.erase(refused);
    }
    return false;
  }
  const Time asked_at = now();
  const Time full_after = std::max(full_at_, asked_at) + time_per_credit;
  std::array<int, 2> holds{is_ready && full_after - asked_at <= max_at_once * time_per_credit,
                           !has_threads && refusals_left_.size() < max_groups_remembered};
  lock.unlock();
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, holds.data(), 2, MPI_INT, MPI_MIN, comm));
  const auto [all_have_credit, all_can_remember] = holds;
  lock.lock();
  if (all_have_credit != 0) {
    full_at_ = std::max(full_at_, asked_at) + time_per_credit;
  } else if (all_can_remember != 0) {
    refusals_left_[group] = refused_unasked;
  }
  return all_have_credit != 0;
}

}  // namespace collbench
