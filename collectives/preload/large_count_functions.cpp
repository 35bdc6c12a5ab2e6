// MPI 4's forms of the served functions with 64-bit counts. mpi4py always calls these where they
// exist. They are served like the plain calls, on all ranks or on none, and passed on as they came.
#include <mpi.h>

#if MPI_VERSION >= 4

#include <optional>
#include <utility>
#include <vector>

#include "collectives/preload/handlers.hpp"
#include "collectives/preload/next_function.hpp"
#include "collectives/runtime/mpi/handles.hpp"

namespace collbench::preload {
namespace {

bool fits_int(MPI_Count value) {
  return std::in_range<int>(value);
}

// Also false for what is no communicator, which the MPI library should complain about.
bool may_be_served(MPI_Comm comm) {
  int inter = 1;
  if (is_active && comm != MPI_COMM_NULL) {
    PMPI_Comm_test_inter(comm, &inter);
  }
  return inter == 0;
}

Rank own_rank(MPI_Comm comm) {
  int rank = 0;
  check_mpi(PMPI_Comm_rank(comm, &rank));
  return rank;
}

int rank_count(MPI_Comm comm) {
  int size = 0;
  check_mpi(PMPI_Comm_size(comm, &size));
  return size;
}

// Other ranks may name the same bytes by a count that fits, so too many elements become one.
struct NarrowBlock {
  int count = 0;
  MPI_Datatype type;
  std::optional<OwnedType> whole;

  NarrowBlock(bool is_used, MPI_Count wide_count, MPI_Datatype element) : type{element} {
    if (fits_int(wide_count)) {
      count = static_cast<int>(wide_count);
    } else if (is_used) {
      check_mpi(PMPI_Type_contiguous_c(wide_count, element, &type));
      whole = commit(type);
      type = whole->get();
      count = 1;
    }
  }
};

struct NarrowLists {
  std::vector<int> counts;
  std::vector<int> displacements;
  bool fit = true;

  NarrowLists(int peers, const MPI_Count* wide_counts, const MPI_Aint* wide_displacements) {
    for (int peer = 0; peer < peers; ++peer) {
      fit = fit && fits_int(wide_counts[peer]) && fits_int(wide_displacements[peer]);
      counts.push_back(static_cast<int>(wide_counts[peer]));
      displacements.push_back(static_cast<int>(wide_displacements[peer]));
    }
  }
};

// No rank sees the others' lists, so this costs a message.
bool on_all_ranks(bool fit, MPI_Comm comm) {
  int all = fit ? 1 : 0;
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm));
  return all != 0;
}

template <class PassOn>
int serve_narrowed(const char* name, const Arguments& call, PassOn pass_on) {
  const auto make = [&] { return serve(call, pass_on); };
  return trace::recorder != nullptr ? trace::trace_served({name, make}, call) : make();
}

}  // namespace

extern "C" {

int MPI_Bcast_c(void* buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  const auto pass_on = [&] { return call_next<"MPI_Bcast_c">(buffer, count, type, root, comm); };
  if (!may_be_served(comm)) {
    return pass_on();
  }
  return guarded(comm, [&] {
    const NarrowBlock block{true, count, type};
    return serve_narrowed("MPI_Bcast", bcast_arguments(buffer, block.count, block.type, root, comm),
                          pass_on);
  });
}

int MPI_Gather_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                 MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  const auto pass_on = [&] {
    return call_next<"MPI_Gather_c">(input, send_count, send_type, output, count, type, root, comm);
  };
  if (!may_be_served(comm)) {
    return pass_on();
  }
  return guarded(comm, [&] {
    const NarrowBlock sent{input != MPI_IN_PLACE, send_count, send_type};
    const NarrowBlock received{own_rank(comm) == root, count, type};
    return serve_narrowed("MPI_Gather",
                          gather_arguments(input, sent.count, sent.type, output, received.count,
                                           received.type, root, comm),
                          pass_on);
  });
}

int MPI_Gatherv_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                  const MPI_Count* counts, const MPI_Aint* displacements, MPI_Datatype type,
                  int root, MPI_Comm comm) {
  const auto pass_on = [&] {
    return call_next<"MPI_Gatherv_c">(input, send_count, send_type, output, counts, displacements,
                                      type, root, comm);
  };
  return guarded(comm, [&] {
    if (may_be_served(comm)) {
      const NarrowLists received{own_rank(comm) == root ? rank_count(comm) : 0, counts,
                                 displacements};
      if (on_all_ranks(received.fit && (input == MPI_IN_PLACE || fits_int(send_count)), comm)) {
        return serve_narrowed("MPI_Gatherv",
                              gatherv_arguments(input, static_cast<int>(send_count), send_type,
                                                output, received.counts.data(),
                                                received.displacements.data(), type, root, comm),
                              pass_on);
      }
    }
    return pass_on();
  });
}

// A reduction has the same count on every rank.
int MPI_Reduce_c(const void* input, void* output, MPI_Count count, MPI_Datatype type, MPI_Op op,
                 int root, MPI_Comm comm) {
  const auto pass_on = [&] {
    return call_next<"MPI_Reduce_c">(input, output, count, type, op, root, comm);
  };
  return is_active && fits_int(count)
             ? serve_narrowed(
                   "MPI_Reduce",
                   reduce_arguments(input, output, static_cast<int>(count), type, op, root, comm),
                   pass_on)
             : pass_on();
}

int MPI_Allreduce_c(const void* input, void* output, MPI_Count count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm) {
  const auto pass_on = [&] {
    return call_next<"MPI_Allreduce_c">(input, output, count, type, op, comm);
  };
  return is_active && fits_int(count)
             ? serve_narrowed(
                   "MPI_Allreduce",
                   allreduce_arguments(input, output, static_cast<int>(count), type, op, comm),
                   pass_on)
             : pass_on();
}

int MPI_Alltoallv_c(const void* input, const MPI_Count* send_counts,
                    const MPI_Aint* send_displacements, MPI_Datatype send_type, void* output,
                    const MPI_Count* counts, const MPI_Aint* displacements, MPI_Datatype type,
                    MPI_Comm comm) {
  const auto pass_on = [&] {
    return call_next<"MPI_Alltoallv_c">(input, send_counts, send_displacements, send_type, output,
                                        counts, displacements, type, comm);
  };
  return guarded(comm, [&] {
    if (may_be_served(comm)) {
      const int peers = rank_count(comm);
      const NarrowLists sent{input == MPI_IN_PLACE ? 0 : peers, send_counts, send_displacements};
      const NarrowLists received{peers, counts, displacements};
      if (on_all_ranks(sent.fit && received.fit, comm)) {
        return serve_narrowed(
            "MPI_Alltoallv",
            alltoallv_arguments(input, sent.counts.data(), sent.displacements.data(), send_type,
                                output, received.counts.data(), received.displacements.data(), type,
                                comm),
            pass_on);
      }
    }
    return pass_on();
  });
}

}  // extern "C"
}  // namespace collbench::preload

#endif
