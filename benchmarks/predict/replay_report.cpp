#include "benchmarks/predict/replay_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "benchmarks/common/table.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_ranks_shown = 32;

std::string format_share(Time part, Time whole) {
  return fmt::format("{} ({}%)", format_time(part),
                     std::llround(100 * to_us(part) / std::max(to_us(whole), 0.001)));
}

std::string format_ranks(const Replay& result) {
  std::vector<Rank> shown(result.ranks.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::string note;
  if (shown.size() > max_ranks_shown) {
    std::ranges::stable_sort(shown, {}, [&](Rank rank) { return result.ranks[rank].waiting; });
    shown.erase(shown.begin() + max_ranks_shown / 2, shown.end() - max_ranks_shown / 2);
    note = "These ranks wait least and most; -o FILE.csv has all.\n";
  }
  Table table{{"rank", "total", "compute", "overhead", "waiting", "unmodelled"}};
  for (const Rank rank : shown) {
    const TimeSplit& split = result.ranks[rank];
    const auto share = [&](Time part) { return format_share(part, split.total()); };
    table.add({std::to_string(rank), format_time(split.total()), share(split.compute),
               share(split.overhead), share(split.waiting),
               split.unmodelled > Time::zero() ? share(split.unmodelled) : ""});
  }
  return table.text() + note;
}

// Something that a rank spends time on.
struct Activity {
  std::string name;
  std::function<Time(const TimeSplit&)> time_of;
};

// What overhead and waiting divide into: point to point, each operation that the program calls,
// and the wait for a shared core.
std::vector<Activity> waiting_activities(const Replay& result) {
  std::vector<Activity> activities{{"point_to_point", &TimeSplit::point_to_point}};
  for (const auto& used : result.uses) {
    const trace::Operation operation = used.first;
    activities.push_back({std::string{word_of(operation)}, [operation](const TimeSplit& split) {
                            const auto found = split.collectives.find(operation);
                            return found == split.collectives.end() ? Time{} : found->second;
                          }});
  }
  if (result.finish_range) {
    activities.push_back({"wait_for_core", &TimeSplit::wait_for_core});
  }
  return activities;
}

Time mean_over_ranks(const Replay& result, const Activity& activity) {
  Time mean{};
  for (const TimeSplit& split : result.ranks) {
    mean += activity.time_of(split);
  }
  return mean / std::ssize(result.ranks);
}

std::string format_activities(const Replays& replays) {
  const auto& [plain, tuned] = replays;
  const Activity total{"total", &TimeSplit::total};
  std::vector<Activity> activities = waiting_activities(plain);
  activities.push_back({"compute", &TimeSplit::compute});
  activities.push_back({"unmodelled", &TimeSplit::unmodelled});
  const auto plain_mean = [&](const Activity& activity) {
    return mean_over_ranks(replays.plain, activity);
  };
  std::ranges::stable_sort(activities, std::greater{}, plain_mean);
  activities.push_back(total);
  Table table{{"time in", "mean of the ranks", "with the tuning"}};
  for (const Activity& activity : activities) {
    const auto share = [&](const Replay& result) {
      return format_share(mean_over_ranks(result, activity), mean_over_ranks(result, total));
    };
    if (plain_mean(activity) > Time::zero() ||
        (tuned && mean_over_ranks(*tuned, activity) > Time::zero())) {
      table.add({activity.name, share(plain), tuned ? share(*tuned) : ""});
    }
  }
  return table.text();
}

std::string format_uses(const Replay& result) {
  std::string text;
  for (const auto& [operation, algorithms] : result.uses) {
    for (const auto& [algorithm, count] : algorithms) {
      text += fmt::format("{} x {} as {}\n", count, word_of(operation), algorithm);
    }
  }
  return text;
}

}  // namespace

std::string format_replays(const Replays& replays) {
  std::string text = format_ranks(replays.plain) + "\n" + format_activities(replays);
  if (!replays.plain.uses.empty()) {
    text += "\n" + format_uses(replays.plain);
    text += replays.tuned ? "\nWith the tuning:\n" + format_uses(*replays.tuned) : "";
  }
  return text;
}

std::string replays_as_csv(const Replays& replays, Model model) {
  std::vector<Activity> columns{{"total", &TimeSplit::total},
                                {"compute", &TimeSplit::compute},
                                {"overhead", &TimeSplit::overhead},
                                {"waiting", &TimeSplit::waiting},
                                {"unmodelled", &TimeSplit::unmodelled}};
  std::ranges::move(waiting_activities(replays.plain), std::back_inserter(columns));
  std::vector<std::pair<const char*, const Replay*>> runs{{"", &replays.plain}};
  if (replays.tuned) {
    runs.emplace_back("tuned_", &*replays.tuned);
  }
  std::string csv = "rank,model";
  for (const auto& [prefix, result] : runs) {
    for (const Activity& column : columns) {
      csv += fmt::format(",{}{}_us", prefix, column.name);
    }
  }
  for (std::size_t rank = 0; rank < replays.plain.ranks.size(); ++rank) {
    csv += fmt::format("\n{},{}", rank, name_of(model));
    for (const auto& [prefix, result] : runs) {
      for (const Activity& column : columns) {
        csv += fmt::format(",{:.3f}", to_us(column.time_of(result->ranks[rank])));
      }
    }
  }
  return csv + "\n";
}

}  // namespace collbench
