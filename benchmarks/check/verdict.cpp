// A check in words.

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "benchmarks/check/check_report.hpp"
#include "benchmarks/common/table.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/native/library_variants.hpp"

namespace collbench {
namespace {

std::string format_figure(double value) {
  return value < 1000 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

std::string describe_links(const CheckReport& report) {
  std::vector<double> rates;
  for (const NodeRates& node : report.rates) {
    rates.push_back(node.send_mbit);
  }
  std::ranges::sort(rates, std::greater{});
  std::vector<std::string> classes;
  for (auto first = rates.begin(); first != rates.end();) {
    const auto end =
        std::find_if(first, rates.end(), [&](double mbit) { return is_slow_link(mbit, *first); });
    classes.push_back(fmt::format("{} at {} Mbit/s", counted(end - first, "node"),
                                  format_figure(first[(end - first) / 2])));
    first = end;
  }
  std::vector<std::string> uplinks;
  for (const Rack& rack : report.platform.racks) {
    uplinks.push_back(format_figure(rack.uplink.mbit()));
  }
  return fmt::format("Links: {}; {}.\n", first_few(classes, ", "),
                     uplinks.empty() ? "no uplink limits them"
                                     : "uplinks of " + first_few(uplinks, ", ") + " Mbit/s");
}

std::string format_timed_collectives(const std::vector<TimedCollective>& collectives) {
  Table table{{"collective", "size", "MPI library", "over the bound", "collbench", "gain", "by"}};
  for (const TimedCollective& timed : collectives) {
    table.add({name_of(timed.collective), format_bytes(timed.bytes),
               format_time(from_us(timed.native_us)),
               timed.bound_us ? fmt::format("{:.2f}x", timed.native_us / *timed.bound_us) : "",
               format_time(from_us(timed.ours_us)),
               timed.variant == library_variant_name || timed.ours_us > timed.native_us
                   ? "none"
                   : fmt::format("{:.2f}x", timed.native_us / timed.ours_us),
               timed.variant});
  }
  return "\n" + table.text();
}

}  // namespace

std::string name_of(Fault fault) {
  switch (fault) {
    case Fault::wrong_data:
      return "wrong-data";
    case Fault::cpu:
      return "cpu";
    case Fault::latency:
      return "latency";
    case Fault::link:
      return "link";
    case Fault::uplink:
      return "uplink";
    case Fault::loss:
      return "loss";
  }
  throw std::logic_error("unknown fault");
}

std::vector<std::string> CheckReport::hosts_of(const std::vector<Rank>& ranks) const {
  return distinct_hosts(ranks, launch.hosts);
}

std::string CheckReport::describe(const Finding& finding) const {
  const std::string subject =
      fmt::format("{}{} (rank{} {})", finding.what == Fault::uplink ? "the rack of " : "",
                  first_few(hosts_of(finding.ranks), ", "), finding.ranks.size() > 1 ? "s" : "",
                  first_few(finding.ranks));
  const auto with_unit = [&](double value) {
    return finding.unit == "us"
               ? format_time(from_us(value))
               : fmt::format("{}{}{}", format_figure(value),
                             finding.unit.starts_with('%') ? "" : " ", finding.unit);
  };
  const std::string text =
      fmt::format("{} {} {}", subject, finding.predicate, with_unit(finding.measured));
  if (finding.expected == 0 && finding.what != Fault::loss) {
    return text;
  }
  return fmt::format("{}, against {} {}", text, with_unit(finding.expected),
                     finding.is_against_good_day ? "on the good day" : "for similar ones");
}

std::string format_verdict(const CheckReport& report) {
  const int nodes = std::ranges::max(report.node_of) + 1;
  std::string text = fmt::format(
      "{} on {} with {}{}.\n",
      report.findings.empty() ? "Nothing wrong found" : counted(report.findings.size(), "finding"),
      counted(nodes, "node"), counted(report.node_of.size(), "rank"),
      report.is_complete ? "" : ", but the check did not finish");
  for (const Finding& finding : report.findings) {
    text += fmt::format("  {}: {}.\n", name_of(finding.what), report.describe(finding));
  }
  text += report.rates.empty() ? "" : describe_links(report);
  for (const std::string& sentence : report.not_tested) {
    text += fmt::format("Not tested: {}.\n", sentence);
  }
  return text + (report.collectives.empty() ? "" : format_timed_collectives(report.collectives));
}

}  // namespace collbench
