#include "collectives/runtime/native/forced.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <optional>

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/native/native.hpp"

namespace collbench {

bool ForcedAlgorithm::is_among(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name) != names.end();
}

std::vector<ForcedAlgorithm> all_forced_algorithms() {
  std::vector<ForcedAlgorithm> all;
  for (const Collective collective : all_collectives()) {
    std::ranges::move(forced_algorithms(collective), std::back_inserter(all));
  }
  return all;
}

#ifdef OPEN_MPI

namespace {

int open_sessions = 0;

// One of Open MPI's settings. If set, it gets its old value back when this goes out of scope.
class Setting {
 public:
  explicit Setting(const std::string& name) {
    if (open_sessions > 0 && PMPI_T_cvar_get_index(name.c_str(), &index_) == MPI_SUCCESS) {
      PMPI_T_cvar_handle_alloc(index_, nullptr, &handle_, &length_);
    }
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() {
    if (original_) {
      PMPI_T_cvar_write(handle_, &*original_);
    }
    if (exists()) {
      PMPI_T_cvar_handle_free(&handle_);
    }
  }

  bool exists() const { return handle_ != MPI_T_CVAR_HANDLE_NULL; }

  int number() const {
    int value = 0;
    PMPI_T_cvar_read(handle_, &value);
    return value;
  }

  std::string text() const {
    // Open MPI states one length for all texts, and copies a longer path whole.
    std::vector<char> letters(length_ + PATH_MAX);
    PMPI_T_cvar_read(handle_, letters.data());
    return letters.data();
  }

  void set(int value) {
    if (const int old = number(); old != value) {
      check_mpi(PMPI_T_cvar_write(handle_, &value));
      original_ = old;
    }
  }

  bool is_fixed_at_launch() const {
    const int scope = info().scope;
    return scope == MPI_T_SCOPE_CONSTANT || scope == MPI_T_SCOPE_READONLY;
  }

  std::vector<std::pair<std::string, int>> choices() const {
    MPI_T_enum list = info().choices;
    int count = 0;
    PMPI_T_enum_get_info(list, &count, nullptr, nullptr);
    std::vector<std::pair<std::string, int>> named;
    for (int item = 0; item < count; ++item) {
      char name[128] = "";
      int length = sizeof name;
      int value = 0;
      PMPI_T_enum_get_item(list, item, &value, name, &length);
      named.emplace_back(name, value);
    }
    return named;
  }

 private:
  struct Info {
    MPI_T_enum choices = MPI_T_ENUM_NULL;
    int scope = 0;
  };

  Info info() const {
    Info found;
    int unused = 0;
    int no_text = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    PMPI_T_cvar_get_info(index_, nullptr, &no_text, &unused, &type, &found.choices, nullptr,
                         nullptr, &unused, &found.scope);
    return found;
  }

  int index_ = 0;
  MPI_T_cvar_handle handle_ = MPI_T_CVAR_HANDLE_NULL;
  int length_ = 0;
  std::optional<int> original_;
};

std::string setting_name(Collective collective) {
  return "coll_tuned_" + name_of(collective) + "_algorithm";
}

bool takes_segment(const ForcedAlgorithm& algorithm) {
  if (algorithm.collective == Collective::gather) {
    return algorithm.name == "linear_sync";
  }
  return algorithm.collective != Collective::scatter &&
         algorithm.is_among({"chain", "pipeline", "split_binary_tree", "binary_tree", "binary",
                             "binomial", "knomial", "in-order_binary", "segmented_ring"});
}

// Open MPI reads the settings when a communicator is made, and keeps them with it.
Communicator force(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                   const Communicator& parent) {
  const std::string name = setting_name(algorithm.collective);
  std::deque<Setting> settings;
  settings.emplace_back(name).set(algorithm.id);
  if (segment > 0) {
    settings.emplace_back(name + "_segmentsize").set(to_count(segment));
  }
  if (fanout > 0) {
    settings.emplace_back(name + "_chain_fanout").set(fanout);
  }
  MPI_Info info = MPI_INFO_NULL;
  PMPI_Info_create(&info);
  const OwnedInfo hints{info};
  // Other components may outrank `tuned`, as `han` does across nodes from Open MPI 5.
  PMPI_Info_set(info, "ompi_comm_coll_preference", "tuned,^han");
  return parent.private_copy(info);
}

// Plans that force the same share a communicator, since each takes one of MPI's context ids.
struct LastForced {
  // A program's rules may name several algorithms, but a process may hold only a few communicators.
  static constexpr std::size_t kept = 6;

  struct Copy {
    std::tuple<Collective, int, Bytes, int> settings;
    std::shared_ptr<const Communicator> communicator;
  };
  std::deque<Copy> copies;
};

std::shared_ptr<const Communicator> forced_copy(const ForcedAlgorithm& algorithm, Bytes segment,
                                                int fanout, const Communicator& parent) {
  auto& copies = parent.attachment<LastForced>().copies;
  const std::tuple settings{algorithm.collective, algorithm.id, segment, fanout};
  if (const auto known = std::ranges::find(copies, settings, &LastForced::Copy::settings);
      known != copies.end()) {
    return known->communicator;
  }
  if (copies.size() == LastForced::kept) {
    copies.pop_front();
  }
  copies.push_back(
      {settings, std::make_shared<Communicator>(force(algorithm, segment, fanout, parent))});
  return copies.back().communicator;
}

class Forced final : public Runnable {
 public:
  Forced(const Problem& problem, std::shared_ptr<const Communicator> communicator)
      : communicator_{std::move(communicator)}, native_{make_native(problem, *communicator_)} {}

  void run(const Call& call) override { native_->run(call); }

 private:
  std::shared_ptr<const Communicator> communicator_;
  std::unique_ptr<Runnable> native_;
};

}  // namespace

ForcingSession::ForcingSession() {
  // Without this, writing a setting succeeds and does nothing.
  setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", /*overwrite=*/1);
  int provided = 0;
  open_sessions += PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS ? 1 : 0;
}

ForcingSession::~ForcingSession() {
  if (open_sessions > 0) {
    --open_sessions;
    PMPI_T_finalize();
  }
}

OmpiSettings ompi_settings() {
  OmpiSettings settings;
  char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  PMPI_Get_library_version(library, &length);
  auto& [series, feature, fix] = settings.version;
  std::sscanf(library, "%*[^0-9]%d.%d.%d", &series, &feature, &fix);
  // The others either serve no ordinary communicator, or hand each call on to the next.
  for (const std::string name : {"tuned", "acoll", "adapt", "basic", "fca", "han", "hcoll",
                                 "portals4", "sm", "ucc", "xhc"}) {
    const Setting priority{"coll_" + name + "_priority"};
    const Setting enabled{"coll_" + name + "_enable"};
    if (priority.exists() && (!enabled.exists() || enabled.number() != 0)) {
      settings.priorities[name] = priority.number();
    }
  }
  if (const Setting file{"coll_tuned_dynamic_rules_filename"}; file.exists()) {
    settings.rules_file = file.text();
  }
  return settings;
}

std::vector<ForcedAlgorithm> forced_algorithms(Collective collective) {
  std::vector<ForcedAlgorithm> algorithms;
  if (const Setting setting{setting_name(collective)}; setting.exists()) {
    for (const auto& [name, id] : setting.choices()) {
      if (id != 0) {
        ForcedAlgorithm algorithm{collective, name, id};
        algorithm.takes_segment = takes_segment(algorithm);
        algorithm.takes_fanout = name == "chain";
        algorithm.needs_own_launch = setting.is_fixed_at_launch() && setting.number() != id;
        algorithms.push_back(algorithm);
      }
    }
  }
  return algorithms;
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                                      const Problem& problem, const Communicator& communicator) {
  return std::make_unique<Forced>(problem, forced_copy(algorithm, segment, fanout, communicator));
}

#else

ForcingSession::ForcingSession() = default;
ForcingSession::~ForcingSession() = default;

OmpiSettings ompi_settings() {
  return {};
}

std::vector<ForcedAlgorithm> forced_algorithms(Collective /*collective*/) {
  return {};
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& /*algorithm*/, Bytes /*segment*/,
                                      int /*fanout*/, const Problem& /*problem*/,
                                      const Communicator& /*communicator*/) {
  throw Unsupported("needs Open MPI");
}

#endif

}  // namespace collbench
