#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "collbench-tuning";
constexpr int format_version = 1;
constexpr std::size_t size_limit = 64 * MiB;
constexpr std::size_t max_rules = 10'000;
constexpr int deepest_nesting = 16;

void require(bool holds, std::string_view wanted, const Json& found) {
  if (!holds) {
    throw InputError(
        fmt::format("must be {}{}", wanted, found.is_structured() ? "" : ", not " + found.dump()));
  }
}

// An object's fields, read so that a complaint names the one at fault.
class Fields {
 public:
  // A misspelt field would widen its rule without a word, so unknown ones are refused.
  Fields(const Json& object, const std::string& name, const std::vector<std::string>& known)
      : object_{object}, prefix_{name.empty() ? "" : name + "."} {
    if (!object.is_object()) {
      throw InputError(name + " must be an object");
    }
    for (const auto& [key, value] : object.items()) {
      if (std::ranges::find(known, key) == known.end()) {
        throw InputError((name.empty() ? "" : name + ": ") + unknown_name("field", key, known));
      }
    }
  }

  template <class Read>
  auto optional(const char* key, Read read) const -> std::optional<decltype(read(Json{}))> {
    try {
      return object_.contains(key) ? std::optional{read(object_[key])} : std::nullopt;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}{}: {}", prefix_, key, error.what()));
    }
  }

  template <class Read>
  auto required(const char* key, Read read) const {
    if (!object_.contains(key)) {
      throw InputError(fmt::format("the field {}{} is missing", prefix_, key));
    }
    return *optional(key, read);
  }

 private:
  const Json& object_;
  std::string prefix_;
};

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  std::string last_key;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_nesting) {
      throw InputError("nested too deeply to be a tuning file");
    }
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key) {
      last_key = parsed.get<std::string>();
      if (!open_objects.back().insert(last_key).second) {
        throw InputError(fmt::format("the field {} is given twice in one object", last_key));
      }
    }
    return true;
  };
  try {
    return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("not JSON{}: {}",
                                 last_key.empty() ? "" : " at or after the field " + last_key,
                                 cause.substr(cause.find(' ') + 1)));
  }
}

std::string text_from(const Json& value) {
  require(value.is_string(), "text", value);
  return std::string{trim(value.get<std::string>())};
}

Bytes size_from(const Json& value) {
  require(value.is_string() || value.is_number(), R"(a size such as 4096 or "16K")", value);
  return parse_bytes(value.is_string() ? text_from(value) : value.dump());
}

TrafficShape shape_from(const Json& value) {
  const auto is_figure = [](const Json& item) { return item.is_number() && item >= 1; };
  require(value.is_array() && value.size() == 3 && std::ranges::all_of(value, is_figure),
          "three numbers of at least 1: fan-in, fan-out and total", value);
  return {value[0].get<double>(), value[1].get<double>(), value[2].get<double>()};
}

// Forced algorithms can be checked only where they exist; elsewhere they are never used.
std::string variant_from(const Json& value, Collective collective) {
  std::string name = text_from(value);
  if (!names_forced_variant(name) || !forced_algorithms(collective).empty()) {
    require(find_variant(collective, name).kind != VariantKind::automatic, "a variant to pick",
            value);
  }
  return name;
}

Rule rule_from(const Json& object, const std::string& name, int classes) {
  const Fields fields{
      object,
      name,
      {"collective", "from", "below", "root_class", "pattern", "shape", "variant", "otherwise"}};
  const Collective collective = fields.required(
      "collective", [](const Json& value) { return parse_collective(text_from(value)); });
  const auto only_if = [&](bool applies, auto read) {
    return [=](const Json& value) {
      if (!applies) {
        throw InputError("does not apply to " + name_of(collective));
      }
      return read(value);
    };
  };
  const auto class_from = [&](const Json& value) {
    require(value.is_number_integer() && value >= 1 && value <= classes,
            fmt::format("one of the platform's speed classes, 1 to {}", classes), value);
    return value.get<int>();
  };
  const auto variant = [&](const Json& value) { return variant_from(value, collective); };

  Rule rule{.collective = collective, .from = fields.optional("from", size_from).value_or(0)};
  rule.below = fields.optional("below", [&](const Json& value) {
    require(size_from(value) > rule.from, "more than `from`", value);
    return size_from(value);
  });
  rule.root_class = fields.optional("root_class", only_if(has_root(collective), class_from));
  rule.pattern =
      fields.optional("pattern", only_if(has_traffic(collective), text_from)).value_or("");
  rule.shape = rule.pattern.empty()
                   ? fields.optional("shape", only_if(has_traffic(collective), shape_from))
                   : fields.required("shape", shape_from);
  rule.variant = fields.required("variant", variant);
  rule.otherwise = fields.optional("otherwise", variant).value_or("");
  return rule;
}

Tuning tuning_from(const Json& file) {
  // Before the other fields, which in another kind or version of file are no fault of their own.
  if (!file.contains("format") || file["format"] != format_name) {
    throw InputError(
        fmt::format(R"(not a tuning file: its field format must be "{}")", format_name));
  }
  if (!file.contains("format_version") || file["format_version"] != format_version) {
    throw InputError(
        fmt::format("format_version must be {} for this version of collbench", format_version));
  }
  const Fields fields{
      file, "", {"format", "format_version", "rules", "hosts", "platform", "unfinished"}};
  const std::string platform =
      fields.required("platform", [](const Json& value) { return value.dump(); });
  Tuning tuning{parse_platform(platform, "platform")};
  const auto hosts_from = [nodes = tuning.platform.nodes()](const Json& value) {
    require(value.is_array() && (value.empty() || std::ssize(value) == nodes),
            fmt::format("a list with a name for each of the platform's {} nodes", nodes), value);
    std::vector<std::string> hosts;
    std::ranges::transform(value, std::back_inserter(hosts), text_from);
    return hosts;
  };
  tuning.hosts = fields.optional("hosts", hosts_from).value_or(std::vector<std::string>{});
  const Json* const rules = fields.required("rules", [](const Json& value) {
    require(value.is_array() && value.size() <= max_rules,
            fmt::format("a list of at most {} rules", max_rules), value);
    return &value;
  });
  const auto classes = static_cast<int>(speed_classes(tuning.platform).size());
  for (const Json& rule : *rules) {
    tuning.rules.push_back(rule_from(rule, fmt::format("rules[{}]", tuning.rules.size()), classes));
  }
  const auto object_text = [](const Json& value) {
    require(value.is_object(), "an object", value);
    return value.dump();
  };
  tuning.unfinished = fields.optional("unfinished", object_text).value_or("");
  return tuning;
}

std::string as_json(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string format_rule(const Rule& rule) {
  std::string line = R"({"collective": )" + as_json(name_of(rule.collective));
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

std::string read_text(const std::string& path) {
  return read_file(path, "the tuning file", size_limit);
}

}  // namespace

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
  "format_version": {},
  "rules": [
    {}
  ],
  "hosts": [{}],
  "platform": {}{}
}}
)",
                     format_name, format_version, join(rules, ",\n    "), join(hosts, ", "),
                     platform,
                     tuning.unfinished.empty() ? "" : ",\n  \"unfinished\": " + tuning.unfinished);
}

Tuning parse_tuning(std::string_view json, const std::string& origin) {
  try {
    return tuning_from(parse_json(json));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

Tuning read_tuning(const std::string& path) {
  return parse_tuning(read_text(path), path);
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
