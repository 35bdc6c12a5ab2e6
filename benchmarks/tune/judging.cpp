#include "benchmarks/tune/judging.hpp"

#include <algorithm>

namespace collbench {
namespace {

constexpr std::size_t max_leaders = 3;
// Over the leader's time in the heat.
constexpr double close_enough = 1.2;
// Native skips the final only if even its better calls took this much longer, and so long that
// neither scheduling explains it nor more calls come cheap.
constexpr double hopeless_ratio = 2;
constexpr double hopeless_us = 50'000;
// A smaller gain may be real in this launch and gone in the next.
constexpr double min_gain = 1.03;
constexpr double near_bound = 1.05;
constexpr double tie_ratio = 1.02;

std::vector<std::string> fastest_first(const Timings& timings) {
  std::vector<std::string> names;
  for (const auto& [name, time] : timings) {
    if (name != "native") {
      names.push_back(name);
    }
  }
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return timings.at(name); });
  return names;
}

bool beats_native(const Measurement& one, const Timings& heat, const Results& final) {
  if (!final.contains("native")) {
    return !heat.contains("native") || one.median_us() * close_enough < heat.at("native");
  }
  const Speedup speedup = speedup_of(one, final.at("native"));
  return speedup.ratio >= min_gain && !speedup.is_tie();
}

// `ranked` is fastest first.
std::string pick(const std::vector<std::string>& ranked, const Timings& timings,
                 const std::string& incumbent) {
  if (ranked.empty()) {
    return "native";
  }
  return std::ranges::min(ranked, {}, [&](const std::string& name) {
    return std::tuple{timings.at(name) > tie_ratio * timings.at(ranked[0]), is_forced(name),
                      name != incumbent};
  });
}

}  // namespace

Timings timings_of(const Results& results) {
  Timings timings;
  for (const auto& [name, measurement] : results) {
    std::vector<double> times = measurement.all_us();
    std::ranges::sort(times);
    timings[name] = times[(times.size() - 1) / 2];
  }
  return timings;
}

bool is_at_bound(double time_us, Time bound) {
  // Well under the bound, a burst has carried the message and the bound says nothing.
  return time_us <= near_bound * to_us(bound) && near_bound * time_us >= to_us(bound);
}

std::vector<std::string> finalists_of(const Timings& heat, const std::string& incumbent,
                                      bool with_best_forced, Time bound) {
  const double native_us = heat.contains("native") ? heat.at("native") : 1e300;
  std::vector<std::string> finalists;
  for (const std::string& name : fastest_first(heat)) {
    if (heat.at(name) > close_enough * native_us) {
      break;
    }
    const bool is_close =
        finalists.empty() || heat.at(name) <= close_enough * heat.at(finalists[0]);
    const bool leads_its_kind = std::ranges::count(finalists, is_forced(name), is_forced) == 0;
    const bool has_room = finalists.empty() || (finalists.size() < max_leaders &&
                                                !is_at_bound(heat.at(finalists[0]), bound));
    if ((is_close && (has_room || name == incumbent)) ||
        (leads_its_kind && (with_best_forced || !is_forced(name)))) {
      finalists.push_back(name);
    }
  }
  if (!finalists.empty() &&
      native_us < std::max(hopeless_us, hopeless_ratio * heat.at(finalists.back()))) {
    finalists.emplace_back("native");
  }
  return finalists;
}

Finding judge(Bytes size, const Timings& heat, const Results& final, const std::string& incumbent) {
  Finding finding{.size = size, .timings = heat};
  Timings better;
  for (const auto& [name, measurement] : final) {
    finding.timings[name] = measurement.median_us();
    if (name != "native" && beats_native(measurement, heat, final)) {
      better[name] = measurement.median_us();
      finding.beat_native.insert(name);
    }
  }
  std::vector<std::string> ranked = fastest_first(better);
  finding.winner = pick(ranked, better, incumbent);
  std::erase_if(ranked, is_forced);
  finding.portable = is_forced(finding.winner) ? pick(ranked, better, incumbent) : finding.winner;
  return finding;
}

}  // namespace collbench
