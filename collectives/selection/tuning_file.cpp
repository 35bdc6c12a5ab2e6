#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "collectives/base/errors.hpp"
#include "collectives/base/json_field.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "collbench-tuning";
constexpr int format_version = 2;
constexpr std::size_t size_limit = 64 * MiB;
constexpr std::size_t max_rules = 10'000;

std::string text_from(const JsonField& field) {
  return std::string{trim(field.text())};
}

Bytes size_from(const JsonField& field) {
  const Json& value = field.json();
  field.require(value.is_string() || value.is_number(), R"(a size such as 4096 or "16K")");
  return field.naming_errors(
      [&] { return parse_bytes(value.is_string() ? text_from(field) : value.dump()); });
}

TrafficShape shape_from(const JsonField& field) {
  const Json& value = field.json();
  const auto is_figure = [](const Json& item) { return item.is_number() && item >= 1; };
  field.require(value.is_array() && value.size() == 3 && std::ranges::all_of(value, is_figure),
                "three numbers of at least 1: fan-in, fan-out and total");
  return {value[0].get<double>(), value[1].get<double>(), value[2].get<double>()};
}

// Forced algorithms can be checked only where they exist; elsewhere they are never used.
std::string variant_from(const JsonField& field, Collective collective) {
  std::string name = text_from(field);
  if (!names_forced_variant(name) || !forced_algorithms(collective).empty()) {
    const VariantKind kind =
        field.naming_errors([&] { return find_variant(collective, name).kind; });
    field.require(kind != VariantKind::automatic, "a variant to pick");
  }
  return name;
}

Collective collective_from(const JsonField& field) {
  const std::string name = text_from(field);
  return field.naming_errors([&] { return parse_collective(name); });
}

std::vector<Collective> steered_from(const JsonField& list) {
  list.require(list.json().is_array(), "a list of collectives");
  std::vector<Collective> steered;
  for (const JsonField& item : list.items()) {
    item.require(can_be_steered(steered.emplace_back(collective_from(item))),
                 "a collective that applications get from collbench");
  }
  return steered;
}

CommunicatorSet communicators_from(const JsonField& list, int ranks) {
  const auto items_of = [](const JsonField& field, std::string_view wanted) {
    field.require(field.json().is_array() && !field.json().empty(), wanted);
    return field.items();
  };
  CommunicatorSet set;
  std::vector<bool> is_taken(ranks);
  for (const JsonField& communicator : items_of(list, "a list of communicators")) {
    std::vector<Rank>& members = set.emplace_back();
    for (const JsonField& member : items_of(communicator, "a list of ranks")) {
      const Rank rank = members.emplace_back(member.whole_number(0, ranks - 1));
      member.require(!is_taken[rank], "a rank that these communicators do not have yet");
      is_taken[rank] = true;
    }
  }
  return set;
}

Rule rule_from(const JsonField& line, int classes, std::size_t communicator_sets) {
  line.refuse_fields_other_than({"collective", "from", "below", "root_class", "pattern", "shape",
                                 "variant", "otherwise", "communicators"});
  const Collective collective = collective_from(line["collective"]);
  for (const auto& [key, applies] : {std::pair{"root_class", has_root(collective)},
                                     {"pattern", is_irregular(collective)},
                                     {"shape", is_irregular(collective)}}) {
    if (line.has(key) && !applies) {
      line[key].refuse("does not apply to " + name_of(collective));
    }
  }
  Rule rule{.collective = collective};
  line.read_optional("from", rule.from, size_from);
  line.read_optional("below", rule.below, [&](const JsonField& field) {
    field.require(size_from(field) > rule.from, "more than `from`");
    return size_from(field);
  });
  line.read_optional("root_class", rule.root_class, [&](const JsonField& field) {
    const Json& value = field.json();
    field.require(value.is_number_integer() && value >= 1 && value <= classes,
                  fmt::format("one of the platform's speed classes, 1 to {}", classes));
    return value.get<int>();
  });
  line.read_optional("communicators", rule.communicators, [&](const JsonField& field) {
    const Json& value = field.json();
    field.require(value.is_number_integer() && value >= 1 && value <= communicator_sets,
                  "the number of an entry in the file's communicators, counted from 1");
    return value.get<int>();
  });
  line.read_optional("pattern", rule.pattern, text_from);
  if (line.has("shape") || !rule.pattern.empty()) {
    rule.shape = shape_from(line["shape"]);
  }
  rule.variant = variant_from(line["variant"], collective);
  line.read_optional("otherwise", rule.otherwise,
                     [&](const JsonField& field) { return variant_from(field, collective); });
  return rule;
}

Tuning tuning_from(const JsonField& file) {
  // Before the other fields, which in another kind or version of file are no fault of their own.
  if (!file.has("format") || file["format"].json() != format_name) {
    file.refuse(fmt::format(R"(not a tuning file: its field format must be "{}")", format_name));
  }
  const Json version = file.has("format_version") ? file["format_version"].json() : Json{};
  if (version != 1 && version != format_version) {
    file.refuse(fmt::format("format_version must be 1 or {} for this version of collbench",
                            format_version));
  }
  file.refuse_fields_other_than({"format", "format_version", "steers", "rules", "hosts", "platform",
                                 "unfinished", "communicators", "without_rule"});
  for (const char* key : {"steers", "communicators", "without_rule"}) {
    if (version == 1 && file.has(key)) {
      file[key].refuse("needs format_version 2");
    }
  }
  Tuning tuning{parse_platform(file["platform"].json().dump(), "platform")};
  tuning.steers = version == 1 ? default_tuned_collectives() : steered_from(file["steers"]);
  tuning.version = version.get<int>();
  file.read_optional("without_rule", tuning.asks_model, [](const JsonField& field) {
    field.require(field.json() == "model" || field.json() == "native", R"("model" or "native")");
    return field.json() == "model";
  });
  if (file.has("communicators")) {
    file["communicators"].require(file["communicators"].json().is_array(), "a list");
    for (const JsonField& set : file["communicators"].items()) {
      tuning.communicators.push_back(communicators_from(set, tuning.platform.ranks()));
    }
  }
  file.read_optional(
      "hosts", tuning.hosts, [nodes = tuning.platform.nodes()](const JsonField& field) {
        const Json& value = field.json();
        field.require(value.is_array() && (value.empty() || std::ssize(value) == nodes),
                      fmt::format("a list with a name for each of the platform's {} nodes", nodes));
        std::vector<std::string> hosts;
        std::ranges::transform(field.items(), std::back_inserter(hosts), text_from);
        return hosts;
      });
  const JsonField rules = file["rules"];
  rules.require(rules.json().is_array() && rules.json().size() <= max_rules,
                fmt::format("a list of at most {} rules", max_rules));
  const auto classes = static_cast<int>(speed_classes(tuning.platform).size());
  for (const JsonField& rule : rules.items()) {
    tuning.rules.push_back(rule_from(rule, classes, tuning.communicators.size()));
  }
  file.read_optional("unfinished", tuning.unfinished, [](const JsonField& field) {
    field.require(field.json().is_object(), "an object");
    return field.json().dump();
  });
  return tuning;
}

std::string as_json(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string format_rule(const Rule& rule) {
  std::string line = R"({"collective": )" + as_json(name_of(rule.collective));
  if (rule.communicators) {
    line += fmt::format(R"(, "communicators": {})", *rule.communicators);
  }
  if (rule.root_class) {
    line += fmt::format(R"(, "root_class": {})", *rule.root_class);
  }
  if (!rule.pattern.empty()) {
    line += R"(, "pattern": )" + as_json(rule.pattern);
  }
  if (const auto& shape = rule.shape) {
    line += fmt::format(R"(, "shape": [{}, {}, {}])", shape->fan_in, shape->fan_out, shape->total);
  }
  line += R"(, "from": )" + as_json(format_bytes(rule.from));
  if (rule.below) {
    line += R"(, "below": )" + as_json(format_bytes(*rule.below));
  }
  line += R"(, "variant": )" + as_json(rule.variant);
  if (!rule.otherwise.empty()) {
    line += R"(, "otherwise": )" + as_json(rule.otherwise);
  }
  return line + "}";
}

// The version, and the fields that say which calls the file decides.
std::string format_scope(const Tuning& tuning) {
  std::vector<std::string> fields{fmt::format(R"("format_version": {})", tuning.version)};
  if (tuning.version > 1) {
    std::vector<std::string> names;
    std::ranges::transform(tuning.steers, std::back_inserter(names),
                           [](Collective collective) { return as_json(name_of(collective)); });
    fields.push_back(fmt::format(R"("steers": [{}])", join(names, ", ")));
  }
  if (!tuning.asks_model) {
    fields.emplace_back(R"("without_rule": "native")");
  }
  if (!tuning.communicators.empty()) {
    std::vector<std::string> sets;
    std::ranges::transform(tuning.communicators, std::back_inserter(sets),
                           [](const CommunicatorSet& set) { return Json(set).dump(); });
    fields.push_back(fmt::format("\"communicators\": [\n    {}\n  ]", join(sets, ",\n    ")));
  }
  return join(fields, ",\n  ");
}

std::string read_text(const std::string& path) {
  return read_file(path, "the tuning file", size_limit);
}

}  // namespace

const std::vector<Collective>& steerable_collectives() {
  static const std::vector<Collective> steerable = [] {
    std::vector<Collective> all = all_collectives();
    std::erase_if(all, std::not_fn(can_be_steered));
    return all;
  }();
  return steerable;
}

std::string format_tuning(const Tuning& tuning) {
  std::vector<std::string> rules;
  std::ranges::transform(tuning.rules, std::back_inserter(rules), format_rule);
  std::vector<std::string> hosts;
  std::ranges::transform(tuning.hosts, std::back_inserter(hosts), as_json);
  std::string platform;
  for (const char letter : std::string{trim(format_platform(tuning.platform))}) {
    platform += letter == '\n' ? "\n  " : std::string(1, letter);
  }
  return fmt::format(R"({{
  "format": "{}",
  {},
  "rules": [
    {}
  ],
  "hosts": [{}],
  "platform": {}{}
}}
)",
                     format_name, format_scope(tuning), join(rules, ",\n    "), join(hosts, ", "),
                     platform,
                     tuning.unfinished.empty() ? "" : ",\n  \"unfinished\": " + tuning.unfinished);
}

Tuning parse_tuning(std::string_view json, const std::string& origin) {
  try {
    return tuning_from({parse_json(json, FieldNaming::prefixed), FieldNaming::prefixed});
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

Tuning read_tuning(const std::string& path) {
  return parse_tuning(read_text(path), path);
}

bool forces_library_algorithms(const std::string& path) {
  try {
    const Tuning tuning = read_tuning(path);
    return tuning.version > 1 && std::ranges::any_of(tuning.rules, [](const Rule& rule) {
             return names_forced_variant(rule.variant) || names_forced_variant(rule.otherwise);
           });
  } catch (const InputError&) {
    return false;
  }
}

Tuning share_tuning(const std::string& path, const Communicator& ranks) {
  std::string text;
  ranks.on_first_rank([&] { text = read_text(path); });
  text = ranks.broadcast_list(text);
  Tuning tuning;
  ranks.agree_on_input([&] { tuning = parse_tuning(text, path); });
  return tuning;
}

}  // namespace collbench
