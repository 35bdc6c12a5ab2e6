#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "benchmarks/check/collective_times.hpp"
#include "benchmarks/check/options.hpp"
#include "benchmarks/common/session.hpp"
#include "benchmarks/common/table.hpp"
#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/calibration/mpi_flow_probe.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "harness/health/cpu_check.hpp"
#include "harness/health/data_check.hpp"
#include "harness/health/hang_detector.hpp"
#include "harness/health/loss_check.hpp"
#include "harness/health/uplink_check.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

// The pair matrix grows with their square.
constexpr int max_checked_nodes = 1024;
constexpr double min_limit_seconds = 60;
constexpr double limit_seconds_a_node = 3;
// No collective is begun with less left.
constexpr std::chrono::seconds time_for_a_collective{5};

class Checker {
 public:
  explicit Checker(const CheckOptions& options)
      : options_{options},
        ranks_{Communicator::duplicate(MPI_COMM_WORLD)},
        environment_{ranks_, options.expect},
        placement_{environment_.placement()},
        good_day_{environment_.platform()},
        limit_{from_us(1e6 * options.time_limit_seconds.value_or(
                                 std::max(min_limit_seconds, limit_seconds_a_node * nodes())))} {
    refuse_bad_input();
    const CaseKey where = environment_.where({});
    report_ = {.launch = describe_launch(ranks_, options.arguments),
               .source = where.source,
               .cluster = where.cluster,
               .node_of = placement_.node_of};
  }

  int run() {
    {
      end_start_watch();
      const HangDetector hang_detector{
          placement_, limit_ - elapsed(),
          [this](const std::vector<Rank>& silent) { give_up(silent); }};
      stage("the data", [&] { add(check_data(ranks_, placement_)); });
      Platform& platform = report_.platform;
      stage("the racks",
            [&] { platform = calibrate(ranks_, placement_, Effort::quick, Directions::both); });
      stage("CPUs and latency", [&] { check_short_messages(platform); });
      stage("the links", [&] { check_network(platform); });
      stage("packet loss", [&] { check_packet_loss(platform); });
      for (const Collective collective : main_collectives(ranks_.size())) {
        stage("the collectives", [&] { time_if_wanted(collective, platform); });
      }
    }
    report_.is_complete = true;
    ranks_.on_first_rank([&] { publish(report_); });
    return report_.findings.empty() ? 0 : 1;
  }

 private:
  int nodes() const { return placement_.nodes(); }
  Time elapsed() const { return std::chrono::steady_clock::now() - begun_; }
  void add(const Findings& findings) {
    report_.findings.insert(report_.findings.end(), findings.begin(), findings.end());
  }

  void refuse_bad_input() const {
    if (nodes() > max_checked_nodes) {
      throw InputError(fmt::format("check takes at most {} nodes, not {}: check them in parts",
                                   max_checked_nodes, nodes()));
    }
    if (good_day_) {
      require_same_nodes(*good_day_, placement_, options_.expect);
    }
    ranks_.on_first_rank([&] {
      refuse_overwriting_inputs({options_.json}, {}, options_.expect);
      check_outputs({options_.json}, options_.force);
    });
  }

  // Should it never end, what was known before it is published.
  void stage(const char* subject, const std::function<void()>& work) {
    {
      const std::scoped_lock lock{mutex_};
      if_unfinished_ = report_;
      if_unfinished_.not_tested.push_back(
          fmt::format("{} and all that follows, because the time limit was reached", subject));
    }
    work();
  }

  void give_up(const std::vector<Rank>& silent) {
    const std::scoped_lock lock{mutex_};
    if (!silent.empty()) {
      if_unfinished_.findings.push_back({.what = Fault::latency,
                                         .ranks = silent,
                                         .measured = to_us(HangDetector::time_to_answer),
                                         .unit = "us",
                                         .predicate = "hangs: it did not answer in"});
    }
    try {
      publish(if_unfinished_);
    } catch (const InputError& error) {
      fmt::print(stderr, "collbench: {}\n", error.what());
    }
  }

  void publish(CheckReport& report) const {
    report.seconds = to_us(elapsed()) / 1e6;
    report.rounds += flow_rounds_so_far();
    fmt::print("{}", format_verdict(report));
    std::fflush(stdout);
    if (!options_.json.empty()) {
      replace_file(options_.json, format_check_file(report));
    }
  }

  void check_short_messages(Platform& platform) {
    if (is_oversubscribed()) {
      report_.not_tested.emplace_back("CPUs and latencies under 1 ms, because ranks share cores");
    } else if (ranks_.size() < 3 && !good_day_) {
      report_.not_tested.emplace_back("CPUs, because that takes three ranks or --expect");
    } else if (ranks_.size() > 1) {
      add(check_cpus(ranks_, placement_, platform, good_day_));
    }
    if (nodes() == 2 && !good_day_) {
      report_.not_tested.emplace_back(
          "one node against the other, because finding the odd one takes three or --expect");
    }
    if (nodes() > 1) {
      LatencyCheck latencies = check_latencies(ranks_, platform, good_day_);
      add(latencies.findings);
      report_.one_way_us = std::move(latencies.one_way_us);
      report_.rounds += latencies.rounds;
    }
  }

  void check_network(Platform& platform) {
    if (nodes() == 1) {
      report_.not_tested.emplace_back(
          "links, uplinks, latency and packet loss, because all ranks are on one node");
      return;
    }
    MpiFlowProbe probe{ranks_, platform};
    NetworkMap map = map_of(platform);
    const auto good_map = good_day_ ? std::optional{map_of(*good_day_)} : std::nullopt;
    report_.rates = check_links(probe, map, good_map);
    const std::vector<SlowUplink> uplinks = check_uplinks(probe, map, good_map);
    platform = with_links(platform, map);
    add(findings_of(report_.rates, Topology{platform}, good_day_.has_value()));
    add(findings_of(uplinks, Topology{platform}, good_day_.has_value()));
    std::vector<Rank> unfilled;
    for (int node = 0; node < nodes(); ++node) {
      if (!report_.rates[node].was_filled) {
        unfilled.push_back(placement_.leaders[node]);
      }
    }
    if (!unfilled.empty()) {
      report_.not_tested.push_back(
          fmt::format("the full rate of {}, because the other nodes cannot take more",
                      first_few(report_.hosts_of(unfilled), ", ")));
    }
    if (!platform.fits_a_tree) {
      report_.not_tested.emplace_back("all uplinks, because the traffic fits no tree of links");
    }
  }

  // Only a link's faster direction keeps every bound true, and is not slowed by resending.
  Platform at_faster_rates(Platform platform) const {
    for (RankSpeed& speed : platform.speeds) {
      if (!report_.rates.empty()) {
        const NodeRates& rates = report_.rates[speed.node];
        speed.link = Rate::of_mbit(std::max(rates.send_mbit, rates.receive_mbit));
      }
    }
    return platform;
  }

  void check_packet_loss(const Platform& platform) {
    if (nodes() == 1) {
      return;
    }
    if (nodes() < 3 || time_is_simulated()) {
      report_.not_tested.push_back(
          fmt::format("packet loss, because {}",
                      nodes() < 3 ? "that takes three nodes" : "the simulator loses none"));
      return;
    }
    const LossCheck loss = check_loss(ranks_, at_faster_rates(platform));
    report_.rounds += loss.rounds;
    for (const Finding& lossy : loss.findings) {
      // Resending is what made it receive slowly.
      std::erase_if(report_.findings, [&](const Finding& other) {
        return other.what == Fault::link && other.ranks == lossy.ranks &&
               !is_slow_link(report_.rates[placement_.node_of[lossy.ranks[0]]].send_mbit,
                             other.expected);
      });
    }
    add(loss.findings);
  }

  void time_if_wanted(Collective collective, const Platform& platform) {
    if (options_.faults_only || ranks_.size() == 1) {
      return;
    }
    const Platform for_bounds = at_faster_rates(platform);
    const bool is_late =
        ranks_.any(!time_is_simulated() &&
                   elapsed() > limit_ - HangDetector::duration - time_for_a_collective);
    if (const auto timed =
            is_late ? std::nullopt : time_collective(collective, ranks_, platform, for_bounds)) {
      report_.collectives.push_back(*timed);
    } else {
      report_.not_tested.push_back(
          fmt::format("the speed of {}, because {}", name_of(collective),
                      is_late ? "the time limit was near" : "it failed or gave a wrong result"));
    }
  }

  std::chrono::steady_clock::time_point begun_ = std::chrono::steady_clock::now();
  const CheckOptions& options_;
  Communicator ranks_;
  RunEnvironment environment_;
  const Placement& placement_;
  const std::optional<Platform>& good_day_;
  Time limit_;
  CheckReport report_;
  std::mutex mutex_;
  CheckReport if_unfinished_;
};

}  // namespace

int execute(const CheckOptions& options) {
  return Checker{options}.run();
}

}  // namespace collbench
