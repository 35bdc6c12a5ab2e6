#pragma once

#include <collbench/collbench.hpp>
#include <list>
#include <memory>
#include <vector>

#include "collectives/engine/engine.hpp"

namespace collbench {

// The plan itself stays with the engine, which must be able to drop it with the communicator.
class PlannedCall::Bound {
 public:
  explicit Bound(const Arguments& call);
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;
  ~Bound();

  int run();
  int start();
  bool test();
  int wait();
  std::string variant() const;

 private:
  void copy_lists();
  template <class Work>
  int with_engine(Work work);
  void conclude_started();

  Arguments call_;
  std::list<std::vector<int>> numbers_;
  std::list<std::vector<MPI_Datatype>> types_;
  std::weak_ptr<Engine> engine_;
  int planning_code_ = MPI_SUCCESS;

  // A call in flight is either ours or the MPI library's.
  std::shared_ptr<StartedCall> started_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  // Of the call that was started last, until `wait` returns it.
  int code_ = MPI_SUCCESS;
};

}  // namespace collbench
