#include "collectives/profile/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_summary_rows = 8;
// Launches of one program differ by more.
constexpr double min_gain_to_try = 1.02;

// One collective on communicators of one size. Times are means over all ranks of the launch.
struct SummaryRow {
  std::string name;
  std::map<int, std::int64_t> calls_by_communicator;
  // Of the cell with the most time.
  Bytes main_size = 0;
  Time time{};
  Time waiting{};
};

std::vector<SummaryRow> rows_of(const Profile& profile) {
  std::map<std::pair<Collective, std::int64_t>, SummaryRow> by_kind;
  for (const ProfileCell& cell : profile.cells) {
    const std::int64_t ranks = std::ssize(profile.members_of(cell));
    const SummaryRow first{.main_size = cell.sizes[0].value};
    SummaryRow& row = by_kind.try_emplace({cell.collective, ranks}, first).first->second;
    row.calls_by_communicator[cell.communicator] += cell.calls;
    row.time += cell.time * ranks / profile.ranks;
    row.waiting += cell.waiting * ranks / profile.ranks;
    const std::size_t kinds = row.calls_by_communicator.size();
    row.name = fmt::format("{} on {}{}", name_of(cell.collective),
                           kinds > 1 ? fmt::format("{} x ", kinds) : "", counted(ranks, "rank"));
  }
  std::vector<SummaryRow> rows;
  for (auto& [kind, row] : by_kind) {
    rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, std::greater{}, &SummaryRow::time);
  return rows;
}

std::string time_columns(const Profile& profile, const std::string& name, Time time) {
  return fmt::format("collbench:   {:<36}{:>9}{:>6.0f}%", name, format_time(time),
                     100 * to_us(time) / std::max(to_us(profile.wall), 1.0));
}

std::string row_text(const Profile& profile, const SummaryRow& row) {
  std::int64_t calls = 0;
  for (const auto& [communicator, count] : row.calls_by_communicator) {
    calls = std::max(calls, count);
  }
  return fmt::format("{}{:>10}{:>10}{:>11}\n", time_columns(profile, row.name, row.time),
                     format_time(row.waiting), calls, format_bytes(row.main_size));
}

std::string ceiling_text(const Profile& profile, bool knew_the_links) {
  const double gain = to_us(profile.wall) / std::max(to_us(profile.min_wall), 1e-3);
  const double shown = std::ceil(100 * gain) / 100;
  if (gain < min_gain_to_try) {
    return fmt::format("collbench: better collectives have nothing to gain here: at most {:.2f}x\n",
                       shown);
  }
  return fmt::format(
      "collbench: better collectives could gain at most {:.2f}x ({} would remain), {}\n", shown,
      format_time(profile.min_wall),
      knew_the_links ? "with the links at their full rate"
                     : "if they were free; --platform counts the links too");
}

}  // namespace

std::string summary_of(const Profile& profile, bool knew_the_links) {
  std::string text = fmt::format(
      "collbench: {} took {} on {}, from MPI_Init to MPI_Finalize\n"
      "collbench:   {:<36}{:>9}{:>7}{:>10}{:>10}{:>11}\n",
      profile.program, format_time(profile.wall), counted(profile.ranks, "rank"),
      "mean of the ranks", "time", "share", "waiting", "calls", "main size");
  Time outside = profile.wall - profile.unlisted - profile.point_to_point - profile.other_mpi;
  Time others = profile.unlisted;
  std::size_t shown = 0;
  for (const SummaryRow& row : rows_of(profile)) {
    outside -= row.time;
    if (++shown <= max_summary_rows) {
      text += row_text(profile, row);
    } else {
      others += row.time;
    }
  }
  for (const auto& [name, time] : {std::pair{"other blocking collectives", others},
                                   {"point to point, and requests", profile.point_to_point},
                                   {"other MPI calls", profile.other_mpi},
                                   {"outside MPI", outside}}) {
    text += time > Time::zero() ? time_columns(profile, name, time) + "\n" : "";
  }
  return text + ceiling_text(profile, knew_the_links);
}

}  // namespace collbench
