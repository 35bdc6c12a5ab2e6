// Living beside an application: its messages, communicators, threads and error handlers.
#include <thread>

#include "collectives/api/tests/every_variant.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

class Communicators : public LibraryTest {
 protected:
  // MPI hands out the lowest free numbers, so these grow if handles leak.
  Ints next_free_handles() const {
    const OwnedComm comm = copy_of(world);
    const OwnedComm second = copy_of(world);
    const OwnedType type = contiguous(2, MPI_INT);
    MPI_Win window = MPI_WIN_NULL;
    void* memory = nullptr;
    MPI_Win_allocate_shared(0, 1, MPI_INFO_NULL, world, &memory, &window);
    const Owned<MPI_Win, MPI_Win_free> owned{window};
    return {MPI_Comm_c2f(second.get()), MPI_Type_c2f(type.get()), MPI_Win_c2f(window)};
  }
};

TEST_F(Communicators, AForcedVariantIsTheOneThatRuns) {
  Ints in(1000);
  Ints out(1000);
  for (const std::string name : {"binomial", "chain:segment=1K", "native"}) {
    force("reduce=" + name);
    EXPECT_EQ(
        PlannedCall::reduce(in.data(), out.data(), 1000, MPI_INT, MPI_SUM, 0, world).variant(),
        name);
  }
}

TEST_F(Communicators, AWildcardReceiveGetsNoMessageOfOurs) {
  under_every_variant([&](Collective collective) {
    int received = untouched;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
    expect_plain_call(collective, world, 1, ranks - 1);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, world);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, (rank + ranks - 1) % ranks);
  });
}

// Rank 1 enters only once it has the whole message, which needs rank 0 to progress. A strided
// type keeps the library from fetching it unaided.
TEST_F(Communicators, WaitingKeepsTheApplicationsMessagesMoving) {
  constexpr int count = 50'000;
  const OwnedType strided = resized(MPI_INT, 2 * sizeof(int));
  Ints data(2 * count);
  under_every_variant([&](Collective collective) {
    const int root = collective == Collective::bcast ? 1 : 0;
    expect_plain_call(collective, world, 100, root);
    data[2 * count - 2] = rank;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) {
      MPI_Isend(data.data(), count, strided.get(), 1, 0, world, &request);
      expect_plain_call(collective, world, 100, root);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      return;
    }
    if (rank == 1) {
      MPI_Recv(data.data(), count, strided.get(), 0, 0, world, MPI_STATUS_IGNORE);
      EXPECT_EQ(data[2 * count - 2], 0);
    }
    expect_plain_call(collective, world, 100, root);
  });
}

TEST_F(Communicators, SplitOnesAreServed) {
  under_every_variant([&](Collective collective) {
    expect_plain_call(collective, world, 5);
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(world, rank / 3, -rank, &part);
    const OwnedComm owned{part};
    expect_plain_call(collective, part, 5);
  });
}

// With more ranks than cores, two for each variant have to do.
TEST_F(Communicators, TenThousandComeAndGoAndLeaveNothingBehind) {
  int variants = 0;
  under_every_variant([&](Collective collective) {
    expect_plain_call(collective, world, 1);
    ++variants;
  });
  // Even, since a call of MPICH's can swap two handles in its list of free ones.
  const int each = is_oversubscribed() ? 2 : 2 * (5'000 / variants + 1);
  under_every_variant([&](Collective collective) {
    const std::int64_t handled_before = statistics(world).handled;
    expect_plain_call(collective, world, 5);
    const Ints before = next_free_handles();
    for (int i = 0; i < each; ++i) {
      const OwnedComm comm = copy_of(world);
      expect_plain_call(collective, comm.get(), 5);
      EXPECT_EQ(statistics(comm.get()).handled, statistics(world).handled - handled_before);
    }
    EXPECT_EQ(next_free_handles(), before);
  });
}

TEST_F(Communicators, IntercommunicatorsArePassedOn) {
  force("bcast=binomial,allreduce=ring");
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm_split(world, rank % 2, rank, &made);
  const OwnedComm half{made};
  MPI_Intercomm_create(half.get(), 0, world, 1 - rank % 2, 0, &made);
  const OwnedComm both{made};
  const int one = 1;
  int others = 0;
  allreduce(&one, &others, 1, MPI_INT, MPI_SUM, both.get());
  EXPECT_EQ(others, (ranks + rank % 2) / 2);
  int value = rank == 0 ? 42 : 0;
  const int root = rank % 2 == 1 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
  PlannedCall::bcast(&value, 1, MPI_INT, root, both.get()).run();
  EXPECT_EQ(value, root == MPI_PROC_NULL ? 0 : 42);
  EXPECT_EQ(statistics(both.get()).passed_on, 2);
}

TEST_F(Communicators, AttributesAreNotCopied) {
  force("bcast=binomial");
  int copies = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count_copy = [](MPI_Comm, int, void* count, void*, void*, int* keep) {
    ++*static_cast<int*>(count);
    *keep = 0;
    return int{MPI_SUCCESS};
  };
  MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, &copies);
  const OwnedComm comm = copy_of(world);
  MPI_Comm_set_attr(comm.get(), key, nullptr);
  expect_plain_call(Collective::bcast, comm.get(), 1);
  EXPECT_EQ(copies, 0);
  MPI_Comm_free_keyval(&key);
}

// Codes differ from call to call in MPICH.
int class_of(int code) {
  int kind = MPI_SUCCESS;
  MPI_Error_class(code, &kind);
  return kind;
}

Ints errors_seen;

void count_error(MPI_Comm* /*comm*/, int* code, ...) {
  errors_seen.push_back(class_of(*code));
}

TEST_F(Communicators, ErrorsReachTheHandlerOnce) {
  force("bcast=binomial,allreduce=ring");
  const OwnedComm owned = copy_of(world);
  MPI_Comm comm = owned.get();
  MPI_Errhandler counter = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &counter);
  MPI_Comm_set_errhandler(comm, counter);
  MPI_Errhandler_free(&counter);
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_FLOAT, &uncommitted);
  const OwnedType owned_type{uncommitted};
  float data[4] = {};
  const OwnedOp ignore = create_op([](void*, void*, int*, MPI_Datatype*) {}, true);
  const auto make_mistakes = [&] {
    return Ints{class_of(bcast(data, 1, MPI_FLOAT, ranks, comm)),
                class_of(bcast(data, -1, MPI_FLOAT, 0, comm)),
                class_of(bcast(data, 1, MPI_DATATYPE_NULL, 0, comm)),
                class_of(allreduce(MPI_IN_PLACE, data, 4, MPI_FLOAT, MPI_BAND, comm)),
                class_of(allreduce(MPI_IN_PLACE, data, 1, uncommitted, ignore.get(), comm))};
  };
  const Ints expected{MPI_ERR_ROOT, MPI_ERR_COUNT, MPI_ERR_TYPE, MPI_ERR_OP, MPI_ERR_TYPE};
  errors_seen.clear();
  make_mistakes();
  EXPECT_EQ(errors_seen, expected);
  // After a handler of the user's, MPICH's own calls return success.
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  EXPECT_EQ(make_mistakes(), expected);
  expect_plain_call(Collective::allreduce, comm, 4);
}

class Threads : public LibraryTest {};

TEST_F(Threads, EachWithItsOwnCommunicators) {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (level != MPI_THREAD_MULTIPLE) {
    GTEST_SKIP() << "set OMPI_MPI_THREAD_LEVEL=3";
  }
  forces_native = false;
  const OwnedComm other = copy_of(world);
  under_every_variant([&](Collective collective) {
    const std::jthread beside{[&] {
      const OwnedComm own = copy_of(other.get());
      expect_plain_call(collective, own.get(), 700, 1);
      expect_plain_call(collective, own.get(), 700, 1);
    }};
    for (const int count : {3, 3, 900}) {
      expect_plain_call(collective, world, count);
    }
  });
}

}  // namespace
}  // namespace collbench
