#include "collectives/preload/profiling.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "collectives/base/text.hpp"
#include "collectives/engine/registry.hpp"
#include "collectives/preload/profiler.hpp"
#include "collectives/profile/merge/ceiling.hpp"
#include "collectives/profile/merge/cells.hpp"
#include "collectives/profile/packed_log.hpp"
#include "collectives/profile/summary.hpp"
#include "collectives/runtime/mpi/clock_offset.hpp"

namespace collbench::preload {

bool is_profiling = false;

namespace {

// Arrivals matter only where they differ by more than a message's time, which a few trips resolve.
constexpr int clock_round_trips = 3;
constexpr Bytes max_kept_bytes = 64 * MiB;

struct Profiling {
  Communicator ranks = Communicator::duplicate(MPI_COMM_WORLD);
  std::string path = ranks.first_text(profile_setting());
  ClockOffset first_offset = measure_clock_offset(ranks.handle(), now, clock_round_trips);
  Profiler profiler{ranks.size()};
};

// Not destroyed at exit, when MPI may be gone.
Profiling* profiling = nullptr;

// Collective. The clocks are taken to drift steadily from the start to the end.
void move_to_first_ranks_clock(RankLog& log, const Profiling& ended) {
  const ClockOffset first = ended.first_offset;
  const ClockOffset last = measure_clock_offset(ended.ranks.handle(), now, clock_round_trips);
  const double drift =
      to_us(last.offset - first.offset) / std::max(to_us(last.local - first.local), 1.0);
  const Time origin = ended.profiler.started() + first.offset;
  for (LoggedSeries& series : log.series) {
    for (LoggedCall& call : series.calls) {
      const Time shift = origin + std::chrono::round<Time>(call.entered * drift);
      call.entered += shift;
      call.left += shift;
    }
  }
}

// Only when rank 0 asks, so that its port's queue cannot overflow. It asks once or twice.
void send_log(const std::string& packed, const Communicator& ranks) {
  for (int will_ask_again = 1; will_ask_again != 0;) {
    check_mpi(PMPI_Recv(&will_ask_again, 1, MPI_INT, 0, 0, ranks.handle(), MPI_STATUS_IGNORE));
    check_mpi(
        PMPI_Send(packed.data(), to_count(std::ssize(packed)), MPI_BYTE, 0, 0, ranks.handle()));
  }
}

std::string fetch_log(Rank from, int will_ask_again, const Communicator& ranks) {
  check_mpi(PMPI_Send(&will_ask_again, 1, MPI_INT, from, 0, ranks.handle()));
  MPI_Status status;
  int size = 0;
  check_mpi(PMPI_Probe(from, 0, ranks.handle(), &status));
  check_mpi(PMPI_Get_count(&status, MPI_BYTE, &size));
  std::string packed(size, '\0');
  check_mpi(PMPI_Recv(packed.data(), size, MPI_BYTE, from, 0, ranks.handle(), MPI_STATUS_IGNORE));
  return packed;
}

// An earlier profile stays until the new one is whole. Returns a line for the user.
std::string save(const Profile& profile, const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  const std::string draft =
      fs::exists(status) && !fs::is_regular_file(status) ? path : path + ".part";
  std::ofstream file{draft};
  file << format_profile(profile);
  file.close();
  if (file && (draft == path || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return fmt::format("collbench: the profile is in {}\n", path);
  }
  const std::string cause = std::strerror(errno);
  if (draft != path) {
    fs::remove(draft, ignored);
  }
  return fmt::format("collbench: cannot write the profile {}: {}\n", path, cause);
}

void write_profile(const MergedLaunch& launch, const std::string& path) {
  std::optional<Platform> platform = given_platform();
  if (platform && !platform->fits_a_tree) {
    platform.reset();
  }
  Profile profile = profile_of(launch);
  profile.program = program_invocation_short_name;
  profile.min_wall = min_wall_time(launch, platform);
  const std::string text = summary_of(profile, platform.has_value()) + save(profile, path);
  std::fputs(text.c_str(), stderr);
}

}  // namespace

std::string profile_setting() {
  const char* const value = std::getenv("COLLBENCH_PROFILE");
  const std::string path{trim(value == nullptr ? "" : value)};
  std::error_code ignored;
  // The program may change its folder.
  return path.empty() ? path : (std::filesystem::current_path(ignored) / path).string();
}

void start_profiling() {
  profiling = new Profiling;
  is_profiling = true;
}

void finish_profiling() {
  if (!std::exchange(is_profiling, false)) {
    return;
  }
  const std::unique_ptr<Profiling> ended{std::exchange(profiling, nullptr)};
  const Communicator& ranks = ended->ranks;
  RankLog own = ended->profiler.finish();
  move_to_first_ranks_clock(own, *ended);
  if (!ranks.is_first()) {
    send_log(pack_log(own), ranks);
    return;
  }
  const auto fetch = [&](Rank rank, bool will_ask_again) {
    return rank == 0 ? pack_log(own) : fetch_log(rank, will_ask_again ? 1 : 0, ranks);
  };
  write_profile(merge_packed_logs(ranks.size(), max_kept_bytes, fetch), ended->path);
}

void profile_collective(Time entered, const Arguments& call) {
  const Time left = now();
  guarded(call.comm, [&] {
    profiling->profiler.add_collective(entered, left, call);
    return MPI_SUCCESS;
  });
}

void profile_point_to_point(Time entered) {
  profiling->profiler.add_point_to_point(now() - entered);
}

void profile_other_call(Time entered) {
  profiling->profiler.add_other_call(now() - entered);
}

void forget_profiled_communicator(MPI_Comm comm) {
  profiling->profiler.forget(comm);
}

}  // namespace collbench::preload
