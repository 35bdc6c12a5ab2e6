#pragma once

#include <mpi.h>

#include <cstddef>

#include "collectives/base/units.hpp"

namespace collbench {

// result = left op right, element by element. The result may be either operand, and nothing need
// be aligned. Integers wrap on overflow.
using Kernel = void (*)(const std::byte* left, const std::byte* right, std::byte* result,
                        Bytes size);

// `baseline` is what every CPU of the build's architecture has.
enum class Vectors { baseline, widest };

// Null unless the operation is arithmetic or bitwise and the type a predefined number.
Kernel find_kernel(MPI_Datatype type, MPI_Op op, Bytes element_size,
                   Vectors vectors = Vectors::widest);

}  // namespace collbench
