#include "collectives/engine/policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/engine/arguments/device_memory.hpp"
#include "collectives/engine/plans/planning.hpp"
#include "collectives/model/platform/platform_file.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/shm/variants.hpp"
#include "collectives/selection/choice.hpp"
#include "collectives/selection/summary_choice.hpp"

namespace collbench {
namespace {

// Agreeing where the buffers are takes an allreduce, which a smaller call would not win back.
constexpr Bytes min_size_to_check_for_devices = 64 * KiB;

// Communicators that each read the environment would all say the same.
void say_once(const std::string& reason) {
  static std::mutex mutex;
  static std::string said;
  const std::lock_guard lock{mutex};
  if (std::exchange(said, reason) != reason) {
    fmt::print(stderr, "collbench: all calls go to the MPI library: {}\n", reason);
  }
}

constexpr std::array settings_to_agree_on{"COLLBENCH_ADAPT", "COLLBENCH_FORCE",
                                          "COLLBENCH_TUNING or its file",
                                          "COLLBENCH_PLATFORM or its file", "COLLBENCH_AUTO"};

// What ranks tell each other in one exchange, since each adds to the start of every program.
struct RankSettings {
  std::array<std::uint64_t, settings_to_agree_on.size()> digests{};
  bool are_bad = false;
  bool wants_report = false;
  bool expects_device_buffers = false;
  bool has_threads = false;
  bool cannot_force = false;
};

std::uint64_t digest_of_text(std::string_view text) {
  std::uint64_t digest = 0;
  for (const char letter : text) {
    digest = scramble(digest + static_cast<unsigned char>(letter) + 1);
  }
  return digest;
}

void require_same(const std::vector<RankSettings>& all) {
  for (std::size_t setting = 0; setting < settings_to_agree_on.size(); ++setting) {
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      if (all[rank].digests[setting] != all[0].digests[setting]) {
        throw InputError(fmt::format(
            "{} differs between ranks 0 and {}; give all ranks the same, as with mpirun -x",
            settings_to_agree_on[setting], rank));
      }
    }
  }
}

Collective parse_offered(std::string_view name) {
  const Collective collective = parse_collective(name);
  if (!can_be_steered(collective)) {
    throw InputError(name_of(collective) + " is only benchmarked; applications keep MPI's own");
  }
  return collective;
}

bool allows_threads() {
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

std::string file_text_on(Rank rank, const Settings& settings) {
  try {
    return file_text(settings);
  } catch (const InputError& error) {
    throw InputError(fmt::format("on rank {}, {}", rank, error.what()));
  }
}

}  // namespace

Policy::Policy(const Settings& settings, Communicator& ranks)
    : platform_{nominal_platform(ranks.size())} {
  const auto refuse = [&](const std::exception& why) {
    refused_ = true;
    if (ranks.is_first()) {
      say_once(why.what());
    }
  };
  try {
    // Also with bad settings: later, when better ones come, connecting may not be safe.
    if (settings.always_sets_up) {
      connect(ranks);
    }
    read(settings, ranks);
    const auto is_asked_for = [&](Collective one) {
      return is_chosen(one) || (forced_[one] && forced_[one]->kind != VariantKind::library);
    };
    if (settings.always_sets_up || std::ranges::any_of(steerable_collectives(), is_asked_for)) {
      set_up(settings, ranks);
    }
  } catch (const InputError& error) {
    refuse(error);
  } catch (const Unsupported& error) {
    refuse(error);
  }
  fill_tables();
}

Policy::Policy(Tuning tuning)
    : can_force_{true}, chooses_{true}, tuning_{std::move(tuning)}, platform_{tuning_->platform} {
  fill_tables();
}

void Policy::fill_tables() {
  for (const Collective collective : steerable_collectives()) {
    steered_[collective] = steers(collective);
    may_wait_[collective] = is_chosen(collective) && !adapts_;
    lets_calls_wait_ = lets_calls_wait_ && (may_wait_[collective] || !steered_[collective]);
  }
}

void Policy::read(const Settings& settings, const Communicator& ranks) {
  const bool is_tuned = !settings.tuning_file.empty();
  const bool has_platform = !is_tuned && !settings.platform_file.empty();
  RankSettings own{.has_threads = allows_threads(),
                   .cannot_force = !is_tuned || forced_algorithms(Collective::bcast).empty()};
  std::string text;
  std::string complaint;
  bool is_automatic = false;
  try {
    own.wants_report = is_switched_on("COLLBENCH_REPORT", settings.report);
    own.expects_device_buffers = !is_switched_on("COLLBENCH_HOST_BUFFERS", settings.host_buffers) &&
                                 mpi_takes_device_buffers();
    adapts_ = is_switched_on("COLLBENCH_ADAPT", settings.adapt);
    is_automatic = is_switched_on("COLLBENCH_AUTO", settings.automatic);
    text = file_text_on(ranks.rank(), settings);
  } catch (const InputError& error) {
    complaint = error.what();
    own.are_bad = true;
  }
  own.digests = {adapts_, digest_of_text(settings.force), is_tuned ? digest_of_text("=" + text) : 0,
                 has_platform ? digest_of_text("=" + text) : 0, is_automatic};

  const std::vector<RankSettings> all = ranks.allgather(own);
  const auto on_any = [&](bool RankSettings::*holds) { return std::ranges::any_of(all, holds); };
  reports_ = on_any(&RankSettings::wants_report);
  if (on_any(&RankSettings::are_bad)) {
    throw InputError(ranks.first_text(complaint));
  }
  require_same(all);
  expects_device_buffers_ = on_any(&RankSettings::expects_device_buffers);
  has_threads_ = on_any(&RankSettings::has_threads);
  can_force_ = !has_threads_ && !on_any(&RankSettings::cannot_force);
  ranks.agree_on_input([&] {
    read_forced(settings.force);
    if (is_tuned) {
      tuning_ = parse_tuning(text, settings.tuning_file);
    } else if (has_platform) {
      tuning_ = Tuning{parse_platform(text, settings.platform_file, ranks.size())};
    }
  });
  chooses_ = is_tuned ||
             (settings.force.empty() && (adapts_ || is_automatic || settings.idle == Idle::choose));
}

void Policy::read_forced(const std::string& list) {
  for (const std::string& item : split(list, ',')) {
    if (item.empty()) {
      continue;
    }
    try {
      const std::size_t sign = item.find('=');
      if (sign == std::string::npos) {
        throw InputError("write COLLECTIVE=VARIANT, as in bcast=chain:segment=8K,reduce=binomial");
      }
      const Collective collective = parse_offered(trim(item.substr(0, sign)));
      const std::string name{trim(item.substr(sign + 1))};
      if (forced_[collective]) {
        throw InputError(name_of(collective) + " is named twice");
      }
      // Forcing changes a setting of the whole process for a moment, which a communicator that
      // another thread makes would pick up on some ranks only.
      if (has_threads_ && names_forced_variant(name)) {
        throw InputError("the library's algorithms cannot be forced under MPI_THREAD_MULTIPLE");
      }
      forced_[collective] = find_variant(collective, name);
    } catch (const InputError& error) {
      throw InputError(fmt::format("COLLBENCH_FORCE, at '{}': {}", item, error.what()));
    }
  }
}

void Policy::set_up(const Settings& settings, Communicator& ranks) {
  if (detect_oversubscription(ranks)) {
    set_oversubscribed(true);
  }
  connect(ranks);
  if (tuning_) {
    platform_ = fit_tuning(*tuning_, ranks);
    return;
  }
  const Placement placement = find_placement(ranks);
  const auto needs_speeds = [&](Collective collective) {
    return forced_[collective] && forced_[collective]->needs.speeds;
  };
  // A caller of the library has asked for our calls by name, and may plan one at any time.
  if (placement.nodes() > 1 && chooses_ && !adapts_ && settings.idle == Idle::pass_on) {
    deferred_calibration_ = std::make_unique<DeferredCalibration>(ranks, placement);
  } else if (placement.nodes() > 1 &&
             (chooses_ || adapts_ || std::ranges::any_of(library_collectives(), needs_speeds))) {
    platform_ = calibrate(ranks, placement);
    return;
  }
  platform_ = nominal_platform(placement);
}

bool Policy::is_chosen(Collective collective) const {
  if (forced_[collective]) {
    return forced_[collective]->kind == VariantKind::automatic;
  }
  return chooses_ && (tuning_ ? std::ranges::count(tuning_->steers, collective) > 0
                              : is_in_library(collective));
}

bool Policy::steers(Collective collective) const {
  if (refused_) {
    return false;
  }
  if (!is_chosen(collective)) {
    return forced_[collective] && forced_[collective]->kind != VariantKind::library;
  }
  // Within one node the model picks a shared-memory variant or the library.
  const auto is_ours = [&](const Rule& rule) {
    return rule.collective == collective && rule.variant != library_variant_name;
  };
  return platform_.nodes() > 1 || has_shared_variants(collective) ||
         (tuning_ && std::ranges::any_of(tuning_->rules, is_ours));
}

std::optional<Platform> Policy::given_platform() const {
  return tuning_ && !refused_ ? std::optional{platform_} : std::nullopt;
}

ByCollective<bool> Policy::steered_on(const Platform& platform) const {
  const bool needs_rule = has_only_rules();
  ByCollective<bool> has_rule;
  for (const Rule* rule : needs_rule ? rules_for(*tuning_, platform) : std::vector<const Rule*>{}) {
    has_rule[rule->collective] |= rule->variant != library_variant_name;
  }
  ByCollective<bool> steered;
  for (const Collective collective : steerable_collectives()) {
    steered[collective] = platform.ranks() > 1 && steered_[collective] &&
                          (!needs_rule || !is_chosen(collective) || has_rule[collective]);
  }
  return steered;
}

Platform Policy::platform_of(const std::vector<Rank>& members) const {
  return tuning_ ? platform_of_communicator(*tuning_, platform_, members)
                 : platform_.subset(members);
}

std::optional<Variant> Policy::choose_for_any_counts(Collective collective,
                                                     const Platform& platform) const {
  if (!is_chosen(collective)) {
    return forced_[collective];
  }
  return tuning_ && !expects_device_buffers_
             ? collbench::choose_for_any_counts(collective, platform, *tuning_)
             : std::nullopt;
}

SelectionMode Policy::selection_mode() const {
  return can_force_ ? SelectionMode::forcing_application : SelectionMode::application;
}

bool Policy::needs_pricing(const Problem& problem, const Platform& platform) const {
  return platform.nodes() > 1 &&
         (!tuning_ || is_left_to_model(problem, platform, *tuning_, selection_mode()));
}

std::optional<Variant> Policy::choose(const Problem& problem, const Platform& platform) const {
  if (expects_device_buffers_ && is_chosen(problem.collective) &&
      busiest_rank(problem) < min_size_to_check_for_devices) {
    return std::nullopt;
  }
  Variant variant =
      is_chosen(problem.collective)
          ? choose_variant(problem, platform, tuning_ ? &*tuning_ : nullptr, selection_mode())
          : *forced_[problem.collective];
  return variant.kind == VariantKind::library ? std::nullopt : std::optional{std::move(variant)};
}

}  // namespace collbench
