#include "collectives/runtime/native/control_variable.hpp"

#include <climits>
#include <cstdlib>

#include "collectives/runtime/native/forced.hpp"

namespace collbench {

#ifdef COLLBENCH_CAN_FORCE

namespace {

int open_sessions = 0;

struct VariableInfo {
  MPI_T_enum choices = MPI_T_ENUM_NULL;
  int scope = 0;
  char description[4096] = "";
};

VariableInfo info_of(int index) {
  VariableInfo found;
  int unused = 0;
  int no_name = 0;
  int length = sizeof found.description;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  PMPI_T_cvar_get_info(index, nullptr, &no_name, &unused, &type, &found.choices, found.description,
                       &length, &unused, &found.scope);
  return found;
}

}  // namespace

ForcingSession::ForcingSession() {
  // Without this, writing one of Open MPI's settings succeeds and does nothing.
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

ControlVariable::ControlVariable(const std::string& name) {
  exists_ = open_sessions > 0 && PMPI_T_cvar_get_index(name.c_str(), &index_) == MPI_SUCCESS &&
            PMPI_T_cvar_handle_alloc(index_, nullptr, &handle_, &length_) == MPI_SUCCESS;
}

ControlVariable::~ControlVariable() {
  if (exists_ && open_sessions > 0) {
    restore();
    PMPI_T_cvar_handle_free(&handle_);
  }
}

int ControlVariable::number() const {
  int value = 0;
  PMPI_T_cvar_read(handle_, &value);
  return value;
}

std::string ControlVariable::text() const {
  // Open MPI states one length for all texts, and copies a longer path whole.
  std::vector<char> letters(length_ + PATH_MAX);
  PMPI_T_cvar_read(handle_, letters.data());
  return letters.data();
}

std::string ControlVariable::description() const {
  return info_of(index_).description;
}

bool ControlVariable::is_fixed_at_launch() const {
  const int scope = info_of(index_).scope;
  return scope == MPI_T_SCOPE_CONSTANT || scope == MPI_T_SCOPE_READONLY;
}

std::vector<std::pair<std::string, int>> ControlVariable::choices() const {
  MPI_T_enum list = info_of(index_).choices;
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

void ControlVariable::set(int value) {
  if (const int old = number(); old != value) {
    check_mpi(PMPI_T_cvar_write(handle_, &value));
    original_ = original_.value_or(old);
  }
}

void ControlVariable::restore() {
  if (original_) {
    PMPI_T_cvar_write(handle_, &*original_);
    original_.reset();
  }
}

#else

ForcingSession::ForcingSession() = default;
ForcingSession::~ForcingSession() = default;

#endif

}  // namespace collbench
