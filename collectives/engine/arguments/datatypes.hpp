#pragma once

#include <mpi.h>

#include <cstddef>

#include "collectives/base/units.hpp"

// Questions about datatypes and operations that a rank answers alone. Any thread may ask.
namespace collbench {

// Where the data of one element lies.
struct TypeShape {
  Bytes size = 0;
  Bytes extent = 0;
  Bytes first_byte = 0;
  // From the first byte to past the last.
  Bytes reach = 0;
  // Its bytes lie in memory as they travel: in order and without a gap.
  bool is_one_run = true;
  // So its handle never comes to mean another type.
  bool is_predefined = true;

  bool is_packed(std::int64_t count) const { return is_one_run && (count <= 1 || extent == size); }
  // An array of it is its own packed form.
  bool is_plain() const { return is_one_run && extent == size && first_byte == 0; }
};

TypeShape shape_of(MPI_Datatype type);

void pack(const void* elements, int count, MPI_Datatype type, Bytes size, std::byte* packed);
void unpack(const std::byte* packed, Bytes size, void* elements, int count, MPI_Datatype type);

bool is_predefined(MPI_Datatype type);
bool is_predefined_op(MPI_Op op);

// Only an exact reduction has the same bits whichever algorithm computes it.
enum class Arithmetic : std::uint8_t { exact, floating_point, user_defined };
Arithmetic arithmetic_of(MPI_Datatype type, MPI_Op op, int ranks);

// Whether the MPI library would reduce this type with this operation. No error handler is called.
bool can_reduce(MPI_Datatype type, MPI_Op op);

// These need a communicator, which is best made before the application has any in the making.
void reserve_datatype_handles();
// Before MPI ends.
void release_datatype_handles();

}  // namespace collbench
