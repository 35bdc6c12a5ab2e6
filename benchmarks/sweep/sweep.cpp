#include "benchmarks/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "benchmarks/sweep/axes.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

// Rows are told apart by these names alone.
template <class List, class Name>
void refuse_repeats(const char* flag, const List& list, Name name_of_item) {
  std::set<std::string> seen;
  for (const auto& item : list) {
    if (const std::string name = std::invoke(name_of_item, item); !seen.insert(name).second) {
      throw InputError(fmt::format("{} gives '{}' twice; each needs its own name", flag, name));
    }
  }
}

std::string speeds_name(const std::vector<double>& speeds) {
  // The list repeats over the ranks, so 1,0.5,1 must not be cut to 1,0.5.
  std::vector<double> twice = speeds;
  twice.insert(twice.end(), speeds.begin(), speeds.end());
  return speeds.empty() ? "" : format_speeds(twice);
}

Reduction reduction_of(const SweepOptions& options) {
  const ConfigLines& lines = options.config_lines;
  lines.check({"--op"}, [&] { return Reduction{"", options.op}; });
  return lines.check({"--type"}, [&] { return Reduction{options.type, options.op}; });
}

}  // namespace

Sweep::Sweep(const SweepOptions& options, int ranks, const Communicator* peers)
    : ranks_{ranks},
      peers_{peers},
      names_ranks_{!options.ranks.empty()},
      names_patterns_{!options.patterns.empty()},
      reduction_{reduction_of(options)},
      split_{options.config_lines.check({"--split"}, [&] {
        return Split{options.split, ranks};
      })} {
  read_roots(options);
  const ConfigLines& lines = options.config_lines;
  lines.check_each("collective", options.collectives,
                   [](const std::string& name) { parse_collectives({name}); });
  const std::vector<Collective> collectives = parse_collectives(options.collectives);
  const auto select = [&] {
    lines.check_each("--variants", options.variants,
                     [&](const std::string& name) { select_variants(collectives, {name}); });
    variants_ = select_variants(collectives, options.variants);
  };
  peers_ != nullptr ? peers_->agree_on_input(select) : select();
  const std::vector<CallMode> modes = lines.check({"--mode"}, [&] { return read_modes(options); });
  read_speeds(options);
  read_patterns(options);
  read_arrivals(options);
  for (std::size_t speeds = 0; speeds < speeds_.size(); ++speeds) {
    for (std::size_t arrival = 0; arrival < arrivals_.size(); ++arrival) {
      for (const Collective collective : collectives) {
        for (const CallMode mode : modes) {
          const Cell shape{
              .collective = collective, .speeds = speeds, .arrival = arrival, .mode = mode};
          lines.check({"--message-size"}, [&] { add_cells(shape, options.sizes); });
        }
      }
    }
  }
}

void Sweep::on_first_rank(const std::function<void()>& work) const {
  peers_ != nullptr ? peers_->on_first_rank(work) : work();
}

void Sweep::read_roots(const SweepOptions& options) {
  options.config_lines.check({"--root"}, [&] {
    split_.check_group(split_.groups().size() - 1,
                       [&](int ranks) { roots_ = parse_roots(options.root, ranks, options.seed); });
  });
  root_name_ = options.root == "rotate" ? options.root : std::to_string(roots_[0]);
}

std::vector<CallMode> Sweep::read_modes(const SweepOptions& options) const {
  std::vector<CallMode> modes = parse_modes(options.modes);
  std::set<std::string> reasons;
  for (const Variant& variant : variants_) {
    reasons.insert(variant.why_only_blocking());
  }
  if (modes.back() != CallMode::blocking && !reasons.contains("")) {
    throw InputError(fmt::format("none of the chosen variants has --mode {}: {}",
                                 name_of(modes.back()),
                                 join({reasons.begin(), reasons.end()}, "; ")));
  }
  return modes;
}

void Sweep::read_speeds(const SweepOptions& options) {
  options.config_lines.check_each("--speeds", options.speeds, [&](const std::string& text) {
    if (std::ssize(speeds_.emplace_back(parse_speeds(text))) > ranks_) {
      throw InputError(fmt::format("--speeds {} names {} speeds, but there are only {} ranks", text,
                                   speeds_.back().size(), ranks_));
    }
  });
  options.config_lines.check({"--speeds"},
                             [&] { refuse_repeats("--speeds", speeds_, speeds_name); });
  speeds_.resize(std::max<std::size_t>(speeds_.size(), 1));
}

void Sweep::read_patterns(const SweepOptions& options) {
  std::vector<std::string> wanted = options.patterns;
  // A dense default would limit the ranks of collectives that have no use for it.
  for (const Variant& variant : variants_) {
    const std::string usual = default_pattern(variant.collective);
    if (!names_patterns_ && is_irregular(variant.collective) &&
        std::ranges::count(wanted, usual) == 0) {
      wanted.push_back(usual);
    }
  }
  options.config_lines.check_each("--pattern", wanted, [&](const std::string& text) {
    PatternFacts facts;
    on_first_rank([&] {
      std::map<int, Pattern>& by_size = patterns_.emplace_back();
      for (std::size_t group = 0; group < split_.groups().size(); ++group) {
        split_.check_group(
            group, [&](int ranks) { by_size.try_emplace(ranks, text, ranks, options.seed); });
      }
      const Pattern& pattern = by_size.at(split_.size_of(0));
      facts = {pattern.name(), pattern.own_size()};
    });
    pattern_facts_.push_back(
        {from_first_rank(facts.name), from_first_rank(std::vector{facts.own_size})[0]});
  });
  options.config_lines.check(
      {"--pattern"}, [&] { refuse_repeats("--pattern", pattern_facts_, &PatternFacts::name); });
}

void Sweep::read_arrivals(const SweepOptions& options) {
  options.config_lines.check_each("--arrival", options.arrivals, [&](const std::string& text) {
    Arrival& arrival = arrivals_.emplace_back();
    on_first_rank([&] { arrival = make_arrival(text, ranks_, options.seed); });
    arrival.name = from_first_rank(arrival.name);
    arrival.rows.resize(from_first_rank(std::vector{arrival.rows.size()})[0]);
    for (std::vector<Time>& row : arrival.rows) {
      row = from_first_rank(row);
    }
  });
  options.config_lines.check({"--arrival"},
                             [&] { refuse_repeats("--arrival", arrivals_, &Arrival::name); });
}

void Sweep::add_cells(Cell shape, const std::string& sizes) {
  for (const Variant& variant : variants_) {
    if (variant.collective == shape.collective) {
      shape.variants.push_back(&variant);
    }
  }
  if (shape.variants.empty()) {
    return;
  }
  const bool takes_pattern = is_irregular(shape.collective);
  const Bytes element_size = combines(shape.collective) ? reduction_.element_size() : 1;
  for (; shape.pattern < (takes_pattern ? pattern_facts_.size() : 1); ++shape.pattern) {
    const PatternFacts pattern = takes_pattern ? pattern_facts_[shape.pattern] : PatternFacts{};
    if (takes_pattern && !names_patterns_ && pattern.name != default_pattern(shape.collective)) {
      continue;
    }
    const std::vector<Bytes> asked =
        pattern.own_size && sizes.empty()
            ? std::vector{divide_up(*pattern.own_size, element_size) * element_size}
            : parse_sizes(sizes, element_size);
    for (const Bytes size : has_size(shape.collective) ? asked : std::vector<Bytes>{0}) {
      cells_.emplace_back(shape).size = size;
    }
  }
}

std::vector<std::string> Sweep::traits(const Cell& cell) const {
  std::vector<std::string> traits{format_bytes(cell.size)};
  if (is_irregular(cell.collective)) {
    traits.push_back(pattern_facts_[cell.pattern].name);
  }
  if (!speeds(cell).empty()) {
    traits.push_back("speeds:" + speeds_name(speeds(cell)));
  }
  if (arrival(cell).name != "together") {
    traits.push_back("arrival:" + arrival(cell).name);
  }
  if (cell.mode != CallMode::blocking) {
    traits.push_back(fmt::format("mode:{}", name_of(cell.mode)));
  }
  if (!split_.is_whole()) {
    traits.push_back("split:" + split_.name());
  }
  if (names_ranks_) {
    traits.push_back(fmt::format("ranks:{}", ranks_));
  }
  return traits;
}

std::string Sweep::title(const Cell& cell) const {
  std::vector<std::string> words = traits(cell);
  if (!has_size(cell.collective)) {
    words.erase(words.begin());
  }
  words.insert(words.begin(),
               name_of(cell.collective) + (is_round_trip(cell.collective) ? " (one way)" : ""));
  return join(words, " ");
}

std::vector<std::string> Sweep::case_names() const {
  std::vector<std::string> names;
  for (const Cell& cell : cells_) {
    for (const Variant* variant : cell.variants) {
      names.push_back(fmt::format("{}/{}/{}", name_of(cell.collective), variant->name(),
                                  join(traits(cell), "/")));
    }
  }
  return names;
}

std::size_t Sweep::keep(const std::vector<std::size_t>& cases, std::size_t first) {
  std::size_t index = first;
  for (Cell& cell : cells_) {
    for (const Variant* variant : std::exchange(cell.variants, {})) {
      if (std::ranges::binary_search(cases, index++)) {
        cell.variants.push_back(variant);
      }
    }
  }
  std::erase_if(cells_, [](const Cell& cell) { return cell.variants.empty(); });
  return index;
}

CaseKey Sweep::key(const Cell& cell, const Variant& variant, CaseKey common) const {
  common.collective = name_of(cell.collective);
  common.variant = variant.name();
  common.kind = variant.kind;
  common.bytes = cell.size;
  common.arrival = arrival(cell).name;
  common.mode = cell.mode;
  common.split = split_.name();
  if (combines(cell.collective)) {
    common.type = reduction_.type_name();
    common.op = reduction_.op_name();
  }
  if (has_root(cell.collective)) {
    common.root = root_name_;
  }
  if (is_irregular(cell.collective)) {
    common.pattern = pattern_facts_[cell.pattern].name;
  }
  if (!speeds(cell).empty()) {
    common.speeds = speeds_name(speeds(cell));
  }
  return common;
}

std::vector<Rank> Sweep::roots(const Cell& cell) const {
  return has_root(cell.collective) ? roots_ : std::vector<Rank>{0};
}

Problem Sweep::problem(const Cell& cell, Rank root, std::size_t group) const {
  Problem problem{.collective = cell.collective,
                  .ranks = split_.size_of(group),
                  .root = root,
                  .bytes = cell.size};
  if (combines(cell.collective)) {
    problem.element_size = reduction_.element_size();
    problem.commutative = reduction_.is_commutative();
  }
  if (is_irregular(cell.collective)) {
    std::vector<Transfer> transfers;
    on_first_rank([&] { transfers = pattern(cell, group).counts_for(problem); });
    set_counts(problem, from_first_rank(transfers));
  }
  return problem;
}

std::vector<Group> Sweep::groups(const Cell& cell, Rank root) const {
  std::vector<Group> groups;
  for (const std::vector<Rank>& members : split_.groups()) {
    const bool is_like_last = !groups.empty() && groups.back().members.size() == members.size();
    groups.push_back(
        {is_like_last ? groups.back().problem : problem(cell, root, groups.size()), members});
  }
  return groups;
}

}  // namespace collbench
