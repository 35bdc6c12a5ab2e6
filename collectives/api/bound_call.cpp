#include "collectives/api/bound_call.hpp"

#include "collectives/engine/registry.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

PlannedCall::Bound::Bound(const Arguments& call) : call_{call} {
  planning_code_ = guarded(call.comm, [&] {
    const std::shared_ptr<Engine> engine = engine_of(call.comm);
    if (!engine) {
      return MPI_ERR_COMM;
    }
    copy_lists();
    engine_ = engine;
    engine->pin(this, call_);
    return MPI_SUCCESS;
  });
}

PlannedCall::Bound::~Bound() {
  wait();
  if (const auto engine = engine_.lock()) {
    engine->unpin(this);
  }
}

// Lists that MPI ignores on this rank are not read.
void PlannedCall::Bound::copy_lists() {
  int inter = 0;
  int peers = 0;
  Rank rank = 0;
  check_mpi(PMPI_Comm_test_inter(call_.comm, &inter));
  const bool lists_other_group = inter != 0 && !combines(call_.collective);
  check_mpi((lists_other_group ? PMPI_Comm_remote_size : PMPI_Comm_size)(call_.comm, &peers));
  check_mpi(PMPI_Comm_rank(call_.comm, &rank));
  const auto copy = [&](auto*& list, auto& copies) {
    if (list != nullptr) {
      list = copies.emplace_back(list, list + peers).data();
    }
  };
  const auto copy_side = [&](Side& side) {
    copy(side.counts, numbers_);
    copy(side.displacements, numbers_);
    copy(side.types, types_);
  };
  const UsedSides used = used_sides(call_, call_.root == (inter != 0 ? MPI_ROOT : rank));
  // A reduction has one list for both sides.
  if (used.send || combines(call_.collective)) {
    copy_side(call_.send);
  }
  if (used.receive) {
    copy_side(call_.receive);
  }
}

template <class Work>
int PlannedCall::Bound::with_engine(Work work) {
  const auto engine = engine_.lock();
  if (!engine || planning_code_ != MPI_SUCCESS) {
    return engine ? planning_code_ : MPI_ERR_COMM;
  }
  return guarded(call_.comm, [&] {
    if (started_ || request_ != MPI_REQUEST_NULL) {
      throw MpiError{MPI_ERR_REQUEST};
    }
    return work(*engine);
  });
}

int PlannedCall::Bound::run() {
  return with_engine([&](Engine& engine) {
    return complete(engine.run_pinned(this, call_), engine, [&] { return call_library(call_); });
  });
}

int PlannedCall::Bound::start() {
  return with_engine([&](Engine& engine) {
    code_ = MPI_SUCCESS;
    if (engine.start_pinned(this, call_, started_) == CallOutcome::served) {
      return MPI_SUCCESS;
    }
    Execution::advance_all();
    return library_call_of(call_.collective).nonblocking(call_, &request_);
  });
}

void PlannedCall::Bound::conclude_started() {
  try {
    std::exchange(started_, nullptr)->check();
  } catch (const std::exception& error) {
    code_ = engine_.expired() ? error_code_of(error) : raise_on(call_.comm, error);
  }
}

bool PlannedCall::Bound::test() {
  if (started_) {
    if (!started_->test()) {
      return false;
    }
    conclude_started();
    return true;
  }
  Execution::advance_all();
  int is_done = 1;
  if (request_ != MPI_REQUEST_NULL) {
    code_ = PMPI_Test(&request_, &is_done, MPI_STATUS_IGNORE);
    if (code_ != MPI_SUCCESS) {
      request_ = MPI_REQUEST_NULL;
    }
  }
  return request_ == MPI_REQUEST_NULL;
}

int PlannedCall::Bound::wait() {
  if (started_) {
    started_->wait();
    conclude_started();
  }
  // Polling keeps our schedules going, which a peer may be waiting for.
  while (request_ != MPI_REQUEST_NULL && !test()) {
    relax(Time::zero());
  }
  return std::exchange(code_, MPI_SUCCESS);
}

std::string PlannedCall::Bound::variant() const {
  const auto engine = engine_.lock();
  return engine ? engine->pinned_variant(this) : "";
}

}  // namespace collbench
