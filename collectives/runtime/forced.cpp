#include "collectives/runtime/forced.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>
#include <deque>

#include "collectives/runtime/handles.hpp"
#include "collectives/runtime/native.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

bool keeps_rank_order(const ForcedAlgorithm& algorithm) {
  return is_among(algorithm.name, {"linear", "basic_linear", "in-order_binary", "nonoverlapping",
                                   "recursive_doubling"});
}

void require_forcible(const ForcedAlgorithm& algorithm, const Problem& problem) {
  if (algorithm.name == "two_proc" && problem.ranks != 2) {
    throw Unsupported("needs exactly 2 ranks");
  }
  // Open MPI would silently run another algorithm.
  if (algorithm.collective == Collective::allgather) {
    if (algorithm.name == "recursive_doubling" && !std::has_single_bit<unsigned>(problem.ranks)) {
      throw Unsupported("needs a rank count that is a power of two");
    }
    if (algorithm.name == "neighbor" && problem.ranks % 2 != 0) {
      throw Unsupported("needs an even rank count");
    }
  }
  // Blocks go to Open MPI as bytes, and where it forwards several it adds them up in an int.
  const bool has_block_per_rank =
      is_among(name_of(algorithm.collective), {"gather", "scatter", "allgather", "alltoall"});
  if (has_block_per_rank && problem.bytes > INT_MAX / problem.ranks) {
    throw Unsupported("the blocks together are too large for MPI's int");
  }
  // Forcing skips Open MPI's own check of this.
  if (!problem.commutative && !keeps_rank_order(algorithm)) {
    throw Unsupported("needs a commutative operation");
  }
}

#ifdef OPEN_MPI

namespace {

int open_sessions = 0;

// One of Open MPI's integer settings. It gets its old value back when this goes out of scope.
class Setting {
 public:
  explicit Setting(const std::string& name) {
    int count = 0;
    if (open_sessions > 0 && PMPI_T_cvar_get_index(name.c_str(), &index_) == MPI_SUCCESS &&
        PMPI_T_cvar_handle_alloc(index_, nullptr, &handle_, &count) == MPI_SUCCESS) {
      PMPI_T_cvar_read(handle_, &original_);
    }
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() {
    if (exists()) {
      PMPI_T_cvar_write(handle_, &original_);
      PMPI_T_cvar_handle_free(&handle_);
    }
  }

  bool exists() const { return handle_ != MPI_T_CVAR_HANDLE_NULL; }
  void set(int value) const { check_mpi(PMPI_T_cvar_write(handle_, &value)); }

  std::vector<std::pair<std::string, int>> choices() const {
    MPI_T_enum list = MPI_T_ENUM_NULL;
    int unused = 0;
    int no_text = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    PMPI_T_cvar_get_info(index_, nullptr, &no_text, &unused, &type, &list, nullptr, nullptr,
                         &unused, &unused);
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
  int index_ = 0;
  MPI_T_cvar_handle handle_ = MPI_T_CVAR_HANDLE_NULL;
  int original_ = 0;
};

std::string setting_name(Collective collective) {
  return "coll_tuned_" + name_of(collective) + "_algorithm";
}

bool takes_segment(Collective collective, const std::string& name) {
  if (collective == Collective::gather) {
    return name == "linear_sync";
  }
  return collective != Collective::scatter &&
         is_among(name, {"chain", "pipeline", "split_binary_tree", "binary_tree", "binary",
                         "binomial", "knomial", "in-order_binary", "segmented_ring"});
}

// Open MPI reads the settings when a communicator is made, and keeps them with it.
Communicator force(const ForcedAlgorithm& algorithm, Bytes segment, int fanout, MPI_Comm parent) {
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
  // From Open MPI 5 the `han` component would outrank `tuned` across nodes.
  PMPI_Info_set(info, "ompi_comm_coll_preference", "tuned,^han");
  return Communicator::duplicate(parent, info);
}

class Forced final : public Runnable {
 public:
  Forced(const Problem& problem, Communicator communicator)
      : communicator_{std::move(communicator)}, native_{make_native(problem, communicator_)} {}

  void run(const Call& call) override { native_->run(call); }

 private:
  Communicator communicator_;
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

std::vector<ForcedAlgorithm> forced_algorithms(Collective collective) {
  std::vector<ForcedAlgorithm> algorithms;
  if (const Setting setting{setting_name(collective)}; setting.exists()) {
    for (const auto& [name, id] : setting.choices()) {
      if (id != 0) {
        algorithms.push_back(
            {collective, name, id, takes_segment(collective, name), name == "chain"});
      }
    }
  }
  return algorithms;
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                                      const Problem& problem, const Communicator& communicator) {
  require_forcible(algorithm, problem);
  return std::make_unique<Forced>(problem,
                                  force(algorithm, segment, fanout, communicator.handle()));
}

#else

ForcingSession::ForcingSession() = default;
ForcingSession::~ForcingSession() = default;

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
