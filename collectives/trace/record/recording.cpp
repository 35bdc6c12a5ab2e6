#include "collectives/trace/record/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/mpi/clock_offset.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "collectives/trace/record/recorder.hpp"

namespace collbench::trace {
namespace {

struct Recording {
  Communicator ranks = Communicator::duplicate(MPI_COMM_WORLD);
  std::string folder;
  std::unique_ptr<Recorder> own_recorder;
  Time clock_offset{};
};

// Not destroyed at exit, when MPI may be gone.
Recording* recording = nullptr;

// Collective. One rank measures for its node, so that the node's ranks agree exactly.
Time offset_to_first_rank(const Communicator& ranks) {
  const Communicator node = ranks.on_this_node();
  const Communicator leaders = ranks.split(node.is_first() ? 0 : 1);
  return node.broadcast(node.is_first() ? measure_clock_offset(leaders.handle(), now).offset
                                        : Time{});
}

void prepare_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("cannot create the folder {}: {}", folder, error.message()));
  }
}

// Throws InputError on all ranks or on none.
void open_files(Recording& opening) {
  const Communicator& ranks = opening.ranks;
  ranks.on_first_rank([&] {
    prepare_folder(opening.folder);
    if (!ranks_with_files(opening.folder).empty()) {
      throw InputError(fmt::format("{} holds a trace already; remove it or name another folder",
                                   opening.folder));
    }
  });
  ranks.agree_on_input([&] {
    // Again, since the folder may be on each node's own disk.
    prepare_folder(opening.folder);
    opening.own_recorder =
        std::make_unique<Recorder>(file_of_rank(opening.folder, opening.ranks.rank()));
  });
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

void write_heading(const Communicator& ranks, Time clock_offset, Recorder& fresh) {
  char host[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  check_mpi(PMPI_Get_processor_name(host, &length));
  const std::int64_t run =
      ranks.broadcast(Time{std::chrono::system_clock::now().time_since_epoch()}.count());
  fresh.file.put(fmt::format("{} {}\nrun {} {} {}\nhost {}\nprogram {}\n", format_name,
                             format_version, run, ranks.rank(), ranks.size(), on_one_line(host),
                             on_one_line(program_invocation_short_name)));
  // On disk at once, so that the file of a program that crashes says what it is.
  fresh.file.flush();
  fresh.shares_cores = detect_oversubscription(ranks);
  const Time origin = ranks.broadcast(now());
  ranks.barrier();
  fresh.note_return();
  fresh.file.put("start");
  fresh.file.put_number(std::max(fresh.last_return + clock_offset - origin, Time::zero()).count());
  if (fresh.shares_cores) {
    fresh.file.put_number(1);
  }
  fresh.file.put('\n');
}

void print_outcome(const Recording& ended) {
  const TraceFile& file = ended.own_recorder->file;
  const std::string failure = ended.ranks.first_text(file.failure());
  Bytes size = file.size();
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT64_T, MPI_SUM, ended.ranks.handle()));
  if (!ended.ranks.is_first()) {
    return;
  }
  if (!failure.empty()) {
    fmt::print(stderr, "collbench: the trace is incomplete: {}\n", failure);
    return;
  }
  fmt::print(stderr, "collbench: the trace is in {} (ranks: {}, bytes: {})\n", ended.folder,
             ended.ranks.size(), size);
  if (size > largest_trace) {
    fmt::print(stderr, "collbench: that is over the {} that can be replayed; trace a shorter run\n",
               format_bytes(largest_trace));
  }
}

}  // namespace

std::string trace_folder_setting() {
  const char* const value = std::getenv("COLLBENCH_TRACE");
  return value == nullptr ? "" : std::string{trim(value)};
}

void start_recording() {
  auto fresh = std::make_unique<Recording>();
  const std::string own = trace_folder_setting();
  std::error_code ignored;
  fresh->folder = fresh->ranks.first_text(
      own.empty() ? own : (std::filesystem::current_path(ignored) / own).string());
  try {
    open_files(*fresh);
  } catch (const InputError& error) {
    if (fresh->own_recorder) {
      fresh->own_recorder->file.remove();
    }
    if (fresh->ranks.is_first()) {
      fmt::print(stderr, "collbench: COLLBENCH_TRACE: {}. The program runs without a trace.\n",
                 error.what());
    }
    return;
  }
  fresh->clock_offset = offset_to_first_rank(fresh->ranks);
  write_heading(fresh->ranks, fresh->clock_offset, *fresh->own_recorder);
  recorder = fresh->own_recorder.get();
  recording = fresh.release();
}

void finish_recording() {
  const std::unique_ptr<Recording> ended{std::exchange(recording, nullptr)};
  if (!ended) {
    return;
  }
  {
    const CallStart start{"MPI_Finalize"};
    const Time drift = offset_to_first_rank(ended->ranks) - ended->clock_offset;
    Record record{start};
    record.line("finish", drift.count(), /*missed_fortran=*/false, ended->own_recorder->overlaps);
  }
  recorder = nullptr;
  ended->own_recorder->file.close();
  print_outcome(*ended);
}

}  // namespace collbench::trace
