#include "benchmarks/run/sweep_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "benchmarks/sweep/axes.hpp"
#include "collectives/base/text.hpp"
#include "harness/results/digest.hpp"
#include "harness/results/result_files.hpp"

namespace collbench {
namespace {

// A file may be moved or renamed, but not changed.
std::string content_of(const std::string& path) {
  return has_content(path) ? "#" + digest_of(read_file(path, "the file", GiB)) : "";
}

std::string described(const Pattern& pattern) {
  std::string cells;
  const Traffic traffic = pattern.alltoallv(pattern.own_size().value_or(MiB));
  for (const auto& [from, to, size] : traffic.transfers()) {
    cells += fmt::format("{} {} {}\n", from, to, size);
  }
  return fmt::format("{}#{}", pattern.name(), digest_of(cells));
}

std::string described(const Arrival& arrival) {
  std::string delays;
  for (const std::vector<Time>& row : arrival.rows) {
    for (const Time delay : row) {
      delays += fmt::format("{} ", delay.count());
    }
  }
  return arrival.name == "together" ? "" : fmt::format("{}#{}", arrival.name, digest_of(delays));
}

template <class Values, class Name>
std::string listed(const Values& values, Name name) {
  std::vector<std::string> names;
  std::ranges::transform(values, std::back_inserter(names), name);
  return join(names, ",");
}

void add_axes(Settings& settings, const Sweep& sweep) {
  std::map<std::string, std::set<std::string>> axes;
  std::set<Bytes> sizes;
  std::set<std::size_t> patterns;
  std::set<std::size_t> arrivals;
  for (const Cell& cell : sweep.cells()) {
    const CaseKey key = sweep.key(cell, *cell.variants[0], {});
    sizes.insert(cell.size);
    axes["collectives"].insert(key.collective);
    axes["--type"].insert(key.type);
    axes["--op"].insert(key.op);
    axes["--root"].insert(key.root);
    axes["--speeds"].insert(key.speeds);
    axes["--mode"].insert(name_of(cell.mode));
    if (is_irregular(cell.collective) && patterns.insert(cell.pattern).second) {
      axes["--pattern"].insert(described(sweep.pattern(cell)));
    }
    if (arrivals.insert(cell.arrival).second) {
      axes["--arrival"].insert(described(sweep.arrival(cell)));
    }
  }
  if (arrivals.size() > 1 && axes["--arrival"].contains("")) {
    axes["--arrival"].insert("together");
  }
  // Earlier releases recorded neither.
  if (axes["--mode"] == std::set<std::string>{name_of(CallMode::blocking)}) {
    axes.erase("--mode");
  }
  settings["--split"] = sweep.split().is_whole() ? "" : sweep.split().name();
  for (auto& [name, values] : axes) {
    values.erase("");
    settings[name] = join({values.begin(), values.end()}, " ");
  }
  settings["--message-size"] = listed(sizes, format_bytes);
}

// The others hold such things as a job's keys and folders, which change with every launch.
bool chooses_algorithm_or_transport(const std::string& variable) {
  return variable.starts_with("OMPI_MCA_coll") || variable.ends_with("_ALGORITHM") ||
         std::set<std::string>{"OMPI_MCA_btl", "OMPI_MCA_pml", "OMPI_MCA_mtl", "UCX_TLS",
                               "FI_PROVIDER"}
             .contains(variable);
}

void add_machine(Settings& settings, const Launch& launch, const RunEnvironment& environment) {
  settings["MPI library"] = launch.mpi_version;
  if (const std::optional<Testbed>& testbed = environment.testbed()) {
    // The rest differs between the launches of one sweep, and follows from this.
    settings["cluster"] = fmt::format("{} {}#{}{}", testbed->source, testbed->cluster,
                                      digest_of(testbed->series.cluster), testbed->series.axes);
    settings["node kind"] = launch.cpu_model;
  } else {
    const Placement& placement = environment.placement();
    const std::string nodes = listed(placement.node_of, [](int n) { return std::to_string(n); });
    settings["node kind"] = launch.node_kind;
    settings["ranks in the launch"] = std::to_string(placement.node_of.size());
    settings["placement"] = placement.nodes() == 1
                                ? "1 node"
                                : fmt::format("{} nodes#{}", placement.nodes(), digest_of(nodes));
  }
  for (const auto& [variable, value] : launch.mpi_settings) {
    settings[variable] = chooses_algorithm_or_transport(variable) ? value : "";
  }
}

}  // namespace

Settings settings_of(const RunOptions& options, const Sweep& sweep, const Launch& launch,
                     const RunEnvironment& environment) {
  const SamplingOptions& sampling = options.sampling;
  const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
  const std::set variants(options.sweep.variants.begin(), options.sweep.variants.end());
  const ResultPaths paths{options.output};
  const std::optional<Time> interval = parse_test_interval(sampling.test_interval);
  Settings settings{
      {"--variants", join({variants.begin(), variants.end()}, ",")},
      {"--benchmark_filter", options.benchmark.filter},
      {"--ranks",
       options.sweep.ranks.empty() ? "" : listed(rank_counts(options.sweep.ranks, 0), number)},
      {"--platform", content_of(options.sweep.platform)},
      {"--tuning", content_of(options.sweep.tuning)},
      {"--seed", std::to_string(options.sweep.seed)},
      {"--iterations", number(sampling.iterations)},
      {"--warmup", number(sampling.warmup)},
      {"--max-time", fmt::format("{:g}", sampling.max_seconds)},
      {"--start", sampling.start},
      {"--buffers", sampling.buffers},
      {"--model", sampling.model},
      {"--computation", sampling.computation},
      {"--test-interval", interval ? fmt::format("{}us", to_us(*interval)) : ""},
      {"--samples", paths.beside_results(options.samples)},
      {"--timeline", paths.beside_results(options.timeline)}};
  add_axes(settings, sweep);
  add_machine(settings, launch, environment);
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

}  // namespace collbench
