#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#if defined(OPEN_MPI) || defined(MPICH)
#define COLLBENCH_CAN_FORCE 1

namespace collbench {

// One of the MPI library's settings, reached through the tool interface. None exists without a
// ForcingSession. If set, it gets its old value back when this goes out of scope.
class ControlVariable {
 public:
  explicit ControlVariable(const std::string& name);
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable();

  bool exists() const { return exists_; }
  int number() const;
  std::string text() const;
  std::string description() const;
  bool is_fixed_at_launch() const;
  // The names of its values, if the library lists them.
  std::vector<std::pair<std::string, int>> choices() const;

  void set(int value);
  void restore();

 private:
  int index_ = 0;
  MPI_T_cvar_handle handle_{};
  bool exists_ = false;
  int length_ = 0;
  std::optional<int> original_;
};

}  // namespace collbench

#endif
