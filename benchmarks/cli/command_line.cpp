// The only file that includes CLI11, which is slow to compile.
#include "benchmarks/cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "benchmarks/cli/config_file.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/base/units.hpp"

namespace collbench {
namespace {

std::string convert_to_seconds(std::string& text) {
  const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::size_t unit = std::min(text.find_first_of("smh"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, unit));
  if (!number || (unit < text.size() && !units.contains(text.substr(unit)))) {
    return fmt::format("'{}' is not a time such as 90, 90s, 15m or 2h", text);
  }
  text = fmt::format("{}", *number * (unit < text.size() ? units.at(text.substr(unit)) : 1));
  return "";
}

// CLI11 would read 016, as `seq -w` writes it, in octal.
std::string drop_leading_zeros(std::string& text) {
  while (text.size() > 1 && text.front() == '0') {
    text.erase(0, 1);
  }
  return "";
}

CLI::Option* bind_target(CLI::App& app, const Flag& flag) {
  const auto bind = [&]<class Target>(const Target& target) {
    if constexpr (std::is_same_v<Target, bool*>) {
      return app.add_flag(flag.names, *target, flag.help);
    } else if constexpr (std::is_same_v<Target, Flag::Callback>) {
      return app.add_option_function<std::string>(flag.names, target, flag.help);
    } else {
      return app.add_option(flag.names, *target, flag.help);
    }
  };
  return std::visit(bind, flag.target);
}

void add_flag(CLI::App& app, const Flag& flag) {
  const FlagRules& rules = flag.rules;
  CLI::Option* const option = bind_target(app, flag)->required(rules.required);
  const std::string type = option->get_type_name();
  const bool is_integer = type.starts_with("INT") || type.starts_with("UINT");
  if (!option->get_positional()) {
    // Each use gives one value, so that it cannot swallow a collective's name.
    option->allow_extra_args(false)->envname(rules.environment);
  }
  if (rules.commas) {
    option->delimiter(',');
  }
  if (rules.not_empty) {
    option->check([](const std::string& path) { return path.empty() ? "needs a file name" : ""; });
  }
  if (rules.limits) {
    const auto [min, max] = *rules.limits;
    const CLI::Range range = is_integer ? CLI::Range(static_cast<int>(min), static_cast<int>(max))
                                        : CLI::Range(min, max);
    option->check(range.description(rules.is_time ? "" : range.get_description()));
  }
  if (!rules.choices.empty()) {
    option->transform(rules.ignores_case ? CLI::IsMember(rules.choices, CLI::ignore_case)
                                         : CLI::IsMember(rules.choices));
  }
  if (rules.is_time) {
    option->transform(CLI::Validator{convert_to_seconds, ""})->type_name("TIME");
  }
  if (is_integer) {
    option->transform(CLI::Validator{drop_leading_zeros, ""});
  }
  if (rules.shows_default) {
    option->capture_default_str();
  }
  if (!rules.group.empty()) {
    option->group(rules.group);
  }
}

void add_subcommand(CLI::App& program, const Subcommand& subcommand) {
  CLI::App& app = *program.add_subcommand(subcommand.name, subcommand.summary);
  for (const Flag& flag : subcommand.flags) {
    add_flag(app, flag);
  }
  for (const Flag& flag : subcommand.flags) {
    CLI::Option* const option = app.get_option(split(flag.names, ',')[0]);
    for (const std::string& other : flag.rules.needs) {
      option->needs(other);
    }
    for (const std::string& other : flag.rules.excludes) {
      option->excludes(other);
    }
  }
  if (subcommand.inner_command != nullptr) {
    app.footer("The command follows after --, as in: " + subcommand.example);
  }
}

CLI::Option& option_named(CLI::App& app, const std::string& name) {
  std::string dashed = name;
  std::ranges::replace(dashed, '_', '-');
  for (const std::string& spelling :
       {"--" + name, "--" + dashed, "-" + name, name == "collectives" ? "collective" : name}) {
    CLI::Option* const option = app.get_option_no_throw(spelling);
    if (option != nullptr && option != app.get_help_ptr() && name != "config") {
      return *option;
    }
  }
  std::vector<std::string> known{"collectives"};
  for (const CLI::Option* option : app.get_options()) {
    std::ranges::copy(option->get_lnames(), std::back_inserter(known));
  }
  std::erase_if(known, [](const std::string& flag) { return flag == "config" || flag == "help"; });
  throw InputError(unknown_name("flag", name, known));
}

void apply_entry(CLI::Option& option, const ConfigEntry& entry) {
  const bool is_repeatable = option.get_items_expected_max() > 1;
  if (!is_repeatable && option.count() > 0) {
    throw InputError(fmt::format("{} is given twice", entry.name));
  }
  if (entry.values.empty() && option.get_items_expected_max() > 0) {
    throw InputError(fmt::format("{} needs a value", entry.name));
  }
  std::vector<std::string> values = entry.values;
  if (values.empty() || !is_repeatable) {
    values = {values.empty() ? "true" : join(values, ",")};
  }
  for (std::string& value : values) {
    if (option.get_positional()) {
      std::ranges::replace(value, ' ', ',');
      std::vector<std::string> names = split(value, ',');
      std::erase(names, "");
      option.add_result(names);
    } else {
      option.add_result(option.get_delimiter() == ',' ? join(split(value, ','), ",") : value);
    }
  }
  option.run_callback();
}

// Fills in the flags that the command line left out.
ConfigLines apply_config(CLI::App& app, const std::string& path, const std::string& text) {
  ConfigLines lines;
  std::set<const CLI::Option*> configured;
  const auto was_typed = [&](const CLI::Option* option) {
    return option->count() > 0 && !configured.contains(option);
  };
  for (const ConfigEntry& entry : parse_config(text, path)) {
    try {
      CLI::Option& option = option_named(app, entry.name);
      if (!was_typed(&option) && std::ranges::none_of(option.get_excludes(), was_typed)) {
        configured.insert(&option);
        apply_entry(option, entry);
        lines.add(path, entry.line, option.get_name(), option.count());
      }
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("{}, line {}: {}", path, entry.line, error.what()));
    }
  }
  return lines;
}

// CLI11 would only say that it did not expect the word.
void refuse_leftovers(const CLI::App& app, const Subcommand& subcommand) {
  if (app.remaining().empty()) {
    return;
  }
  const std::string word = split(app.remaining().front(), '=').front();
  if (subcommand.on_unknown_flag) {
    subcommand.on_unknown_flag(word);
  }
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) {
        known.push_back("--" + name);
      }
    }
    throw InputError(unknown_name("flag", word, known));
  }
  if (subcommand.inner_command != nullptr) {
    throw InputError(fmt::format("put -- before {}, as in: collbench {} {}", word, subcommand.name,
                                 subcommand.example));
  }
  if (app.get_parent() != nullptr) {
    throw InputError(fmt::format("{} does not expect '{}'; see `collbench {} --help`",
                                 app.get_name(), word, app.get_name()));
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    known.push_back(command->get_name());
  }
  throw InputError(unknown_name("command", word, known));
}

}  // namespace

std::string read_config(const std::string& path) {
  return read_file(path, "the config file", MiB);
}

ParsedCommand parse_command_line(const Arguments& arguments,
                                 const std::vector<Subcommand>& subcommands,
                                 const ConfigReader& reader) {
  CLI::App app{"Finds the fastest MPI collective for your nodes and your traffic.", "collbench"};
  app.set_version_flag("--version", "collbench " COLLBENCH_VERSION);
  app.require_subcommand(0, 1)->allow_extras();

  auto own_end = arguments.end();
  for (const Subcommand& subcommand : subcommands) {
    add_subcommand(app, subcommand);
    if (subcommand.inner_command != nullptr && !arguments.empty() &&
        arguments[0] == subcommand.name) {
      own_end = std::ranges::find(arguments, "--");
      subcommand.inner_command->assign(own_end + (own_end == arguments.end() ? 0 : 1),
                                       arguments.end());
    }
  }
  try {
    app.parse(Arguments{std::make_reverse_iterator(own_end), arguments.rend()});
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return {.text = text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (app.get_subcommands().empty()) {
    refuse_leftovers(app, {});
    throw InputError("no command was given\n" + app.help());
  }
  CLI::App& parsed = *app.get_subcommands()[0];
  const Subcommand& chosen = *std::ranges::find(subcommands, parsed.get_name(), &Subcommand::name);
  refuse_leftovers(parsed, chosen);
  refuse_leftovers(app, {});
  if (chosen.config_lines != nullptr) {
    if (const auto path = parsed.get_option("--config")->as<std::string>(); !path.empty()) {
      *chosen.config_lines = apply_config(parsed, path, reader(path));
    }
  }
  return {&chosen};
}

}  // namespace collbench
