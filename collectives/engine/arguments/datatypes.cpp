#include "collectives/engine/arguments/datatypes.hpp"

#include <algorithm>
#include <climits>
#include <mutex>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/handles.hpp"

namespace collbench {
namespace {

// Holds a communicator of this rank alone, on which errors are returned.
class SelfComm {
 public:
  MPI_Comm handle() {
    if (communicator == nullptr) {
      // A duplicate would run the application's attribute callbacks.
      communicator = new Communicator{Communicator::borrow(MPI_COMM_SELF).split(0)};
    }
    return communicator->handle();
  }
  void release() { delete std::exchange(communicator, nullptr); }

 private:
  static inline std::mutex mutex;
  // Not destroyed at exit, when MPI may be gone.
  static inline Communicator* communicator = nullptr;
  std::lock_guard<std::mutex> lock_{mutex};
};

// For calls that any number of threads may make on it at once.
MPI_Comm comm_returning_errors() {
  return SelfComm{}.handle();
}

// MPI 4 refuses the plain calls for a type that was made with large counts.
#if MPI_VERSION >= 4
using ListLength = MPI_Count;
#else
using ListLength = int;
#endif

struct Envelope {
  ListLength integers = 0;
  ListLength addresses = 0;
  ListLength large_counts = 0;
  ListLength types = 0;
  int combiner = MPI_COMBINER_NAMED;

  explicit Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    check_mpi(
        PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner));
#else
    check_mpi(PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
#endif
  }

  bool is_predefined() const {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
  }
};

// The arguments from which a type was made.
struct Contents {
  // In the order of the call's parameters, whether it was the plain one or its large-count twin.
  std::vector<std::int64_t> numbers;
  std::vector<MPI_Datatype> types;

  Contents(MPI_Datatype type, const Envelope& envelope) : types(envelope.types) {
    std::vector<int> integers(envelope.integers);
    std::vector<MPI_Aint> addresses(envelope.addresses);
    std::vector<MPI_Count> large_counts(envelope.large_counts);
#if MPI_VERSION >= 4
    check_mpi(PMPI_Type_get_contents_c(type, envelope.integers, envelope.addresses,
                                       envelope.large_counts, envelope.types, integers.data(),
                                       addresses.data(), large_counts.data(), types.data()));
#else
    check_mpi(PMPI_Type_get_contents(type, envelope.integers, envelope.addresses, envelope.types,
                                     integers.data(), addresses.data(), types.data()));
#endif
    numbers.assign(integers.begin(), integers.end());
    numbers.insert(numbers.end(), addresses.begin(), addresses.end());
    numbers.insert(numbers.end(), large_counts.begin(), large_counts.end());
  }
};

// Follows the blocks of a type for as long as each starts where the last one ended.
class RunOfBlocks {
 public:
  bool add(Bytes offset, std::int64_t count, const TypeShape& element) {
    if (count == 0 || element.size == 0) {
      return true;
    }
    const Bytes start = offset + element.first_byte;
    const bool follows = end_.value_or(start) == start;
    end_ = start + count * element.size;
    return follows && element.is_packed(count);
  }

 private:
  std::optional<Bytes> end_;
};

// A type without gaps may still list its bytes out of order. Rare kinds are taken to do so,
// which costs only a copy.
bool is_in_order(MPI_Datatype type, const Envelope& envelope) {
  const Contents contents{type, envelope};
  const std::vector<std::int64_t>& numbers = contents.numbers;
  std::vector<TypeShape> parts;
  std::vector<OwnedType> copies;
  for (MPI_Datatype part : contents.types) {
    if (!parts.emplace_back(shape_of(part)).is_predefined) {
      copies.emplace_back(part);
    }
  }
  RunOfBlocks run;
  const auto offset_of = [&](int block) { return numbers[1 + numbers[0] + block]; };
  const auto each_block = [&](auto adds) {
    int block = 0;
    while (block < numbers[0] && adds(block)) {
      ++block;
    }
    return block == numbers[0];
  };
  switch (envelope.combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
      return parts[0].is_one_run;
    case MPI_COMBINER_CONTIGUOUS:
      return parts[0].is_packed(numbers[0]);
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
      const Bytes stride =
          numbers[2] * (envelope.combiner == MPI_COMBINER_VECTOR ? parts[0].extent : 1);
      return run.add(0, numbers[1], parts[0]) &&
             (numbers[0] == 1 || run.add(stride, numbers[1], parts[0]));
    }
    case MPI_COMBINER_INDEXED:
      return each_block(
          [&](int i) { return run.add(offset_of(i) * parts[0].extent, numbers[1 + i], parts[0]); });
    case MPI_COMBINER_HINDEXED:
      return each_block([&](int i) { return run.add(offset_of(i), numbers[1 + i], parts[0]); });
    case MPI_COMBINER_STRUCT:
      return each_block([&](int i) { return run.add(offset_of(i), numbers[1 + i], parts[i]); });
    default:
      return false;
  }
}

// The answer is kept on the type, so it goes when the type does.
bool is_known_in_order(MPI_Datatype type, const Envelope& envelope) {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr);
    return made;
  }();
  static char in_order = 0;
  void* answer = nullptr;
  int known = 0;
  check_mpi(PMPI_Type_get_attr(type, key, &answer, &known));
  if (known == 0) {
    answer = is_in_order(type, envelope) ? &in_order : nullptr;
    check_mpi(PMPI_Type_set_attr(type, key, answer));
  }
  return answer != nullptr;
}

// MPI_Pack counts bytes in an int; a message to oneself need not.
void send_to_self(const void* from, int from_count, MPI_Datatype from_type, void* to, int to_count,
                  MPI_Datatype to_type) {
  check_mpi(PMPI_Sendrecv(from, from_count, from_type, 0, 0, to, to_count, to_type, 0, 0,
                          SelfComm{}.handle(), MPI_STATUS_IGNORE));
}

}  // namespace

TypeShape shape_of(MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  MPI_Count first_byte = 0;
  MPI_Count reach = 0;
  check_mpi(PMPI_Type_size_x(type, &size));
  check_mpi(PMPI_Type_get_extent_x(type, &lower_bound, &extent));
  check_mpi(PMPI_Type_get_true_extent_x(type, &first_byte, &reach));
  const Envelope envelope{type};
  const bool predefined = envelope.is_predefined();
  const bool one_run =
      size == 0 || (size == reach && (predefined || is_known_in_order(type, envelope)));
  return {size, extent, size == 0 ? 0 : first_byte, reach, one_run, predefined};
}

void pack(const void* elements, int count, MPI_Datatype type, Bytes size, std::byte* packed) {
  if (size > INT_MAX) {
    return send_to_self(elements, count, type, packed, 1, run_of_bytes(size).get());
  }
  int position = 0;
  check_mpi(
      PMPI_Pack(elements, count, type, packed, to_count(size), &position, comm_returning_errors()));
}

void unpack(const std::byte* packed, Bytes size, void* elements, int count, MPI_Datatype type) {
  if (size > INT_MAX) {
    return send_to_self(packed, 1, run_of_bytes(size).get(), elements, count, type);
  }
  int position = 0;
  check_mpi(PMPI_Unpack(packed, to_count(size), &position, elements, count, type,
                        comm_returning_errors()));
}

bool is_predefined(MPI_Datatype type) {
  return Envelope{type}.is_predefined();
}

bool is_predefined_op(MPI_Op op) {
  static const MPI_Op all[] = {MPI_SUM,    MPI_MAX,    MPI_MIN,     MPI_PROD, MPI_LAND,
                               MPI_BAND,   MPI_LOR,    MPI_BOR,     MPI_LXOR, MPI_BXOR,
                               MPI_MINLOC, MPI_MAXLOC, MPI_REPLACE, MPI_NO_OP};
  return std::ranges::find(all, op) != std::end(all);
}

Arithmetic arithmetic_of(MPI_Datatype type, MPI_Op op, int ranks) {
  if (op != MPI_SUM && op != MPI_PROD) {
    return is_predefined_op(op) ? Arithmetic::exact : Arithmetic::user_defined;
  }
  // Two numbers have one sum. A complex product's rounding depends on their order.
  if (op == MPI_SUM && ranks == 2) {
    return Arithmetic::exact;
  }
  // Without the shorter ones, whose sums Open MPI saturates.
  static const MPI_Datatype integers[] = {MPI_INT,           MPI_LONG,      MPI_UNSIGNED,
                                          MPI_UNSIGNED_LONG, MPI_INTEGER,   MPI_INTEGER4,
                                          MPI_INTEGER8,      MPI_LONG_LONG, MPI_UNSIGNED_LONG_LONG,
                                          MPI_INT32_T,       MPI_UINT32_T,  MPI_INT64_T,
                                          MPI_UINT64_T,      MPI_AINT,      MPI_OFFSET,
                                          MPI_COUNT};
  return std::ranges::find(integers, type) != std::end(integers) ? Arithmetic::exact
                                                                 : Arithmetic::floating_point;
}

bool can_reduce(MPI_Datatype type, MPI_Op op) {
  char unused = 0;
  return op != MPI_REPLACE && op != MPI_NO_OP &&
         PMPI_Allreduce(MPI_IN_PLACE, &unused, 0, type, op, SelfComm{}.handle()) == MPI_SUCCESS;
}

void reserve_datatype_handles() {
  comm_returning_errors();
}

void release_datatype_handles() {
  SelfComm{}.release();
}

}  // namespace collbench
