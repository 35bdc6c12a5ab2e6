#pragma once

#include <tuple>

#include "collectives/preload/entry.hpp"

// The macros that turn a row of functions.cpp into the C wrapper and the Fortran wrappers. The
// parameters' types come from the declaration in mpi.h, so the compiler checks their number.
namespace collbench::preload {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));

template <auto function, int index>
using Parameter = std::tuple_element_t<index, decltype(parameters_of(function))>;

}  // namespace collbench::preload

#define COLLBENCH_EACH_1(each, f) each(f, 0)
#define COLLBENCH_EACH_2(each, f) COLLBENCH_EACH_1(each, f), each(f, 1)
#define COLLBENCH_EACH_3(each, f) COLLBENCH_EACH_2(each, f), each(f, 2)
#define COLLBENCH_EACH_4(each, f) COLLBENCH_EACH_3(each, f), each(f, 3)
#define COLLBENCH_EACH_5(each, f) COLLBENCH_EACH_4(each, f), each(f, 4)
#define COLLBENCH_EACH_6(each, f) COLLBENCH_EACH_5(each, f), each(f, 5)
#define COLLBENCH_EACH_7(each, f) COLLBENCH_EACH_6(each, f), each(f, 6)
#define COLLBENCH_EACH_8(each, f) COLLBENCH_EACH_7(each, f), each(f, 7)
#define COLLBENCH_EACH_9(each, f) COLLBENCH_EACH_8(each, f), each(f, 8)
#define COLLBENCH_EACH_10(each, f) COLLBENCH_EACH_9(each, f), each(f, 9)
#define COLLBENCH_EACH_11(each, f) COLLBENCH_EACH_10(each, f), each(f, 10)
#define COLLBENCH_EACH_12(each, f) COLLBENCH_EACH_11(each, f), each(f, 11)
#define COLLBENCH_EACH_13(each, f) COLLBENCH_EACH_12(each, f), each(f, 12)
#define COLLBENCH_C_PARAMETER(f, index) Parameter<f, index> a##index
#define COLLBENCH_FORTRAN_PARAMETER(f, index) void* a##index
#define COLLBENCH_ARGUMENT(f, index) a##index

// Fortran passes the length of each string after all other arguments.
#define COLLBENCH_LENGTHS_0(each)
#define COLLBENCH_LENGTHS_1(each) , each(0)
#define COLLBENCH_LENGTHS_2(each) , each(0), each(1)
#define COLLBENCH_LENGTH_TYPE(index) std::size_t
#define COLLBENCH_LENGTH_PARAMETER(index) std::size_t length##index
#define COLLBENCH_LENGTH_ARGUMENT(index) length##index

// `_` is for mpif.h and `use mpi`, and `_f08_` for `use mpi_f08`. Open MPI's Fortran functions all
// go straight to PMPI_*. MPICH's call the C functions, except for those of mpi_f08 that take no
// buffer.
#ifdef OPEN_MPI
#define COLLBENCH_EACH_FORTRAN_SUFFIX(define, ...) define(_, __VA_ARGS__) define(_f08_, __VA_ARGS__)
#else
#define COLLBENCH_EACH_FORTRAN_SUFFIX(define, ...) define(_f08_, __VA_ARGS__)
#endif

#define COLLBENCH_FORTRAN_FUNCTION(suffix, name, lower, count, strings, ...)             \
  extern "C" void mpi_##lower##suffix(                                                   \
      COLLBENCH_EACH_##count(COLLBENCH_FORTRAN_PARAMETER, ),                             \
      MPI_Fint* error COLLBENCH_LENGTHS_##strings(COLLBENCH_LENGTH_PARAMETER)) {         \
    FortranEntry<__VA_ARGS__ COLLBENCH_LENGTHS_##strings(COLLBENCH_LENGTH_TYPE)>::enter< \
        "MPI_" #name, "mpi_" #lower #suffix>(                                            \
        error COLLBENCH_LENGTHS_##strings(COLLBENCH_LENGTH_ARGUMENT),                    \
        COLLBENCH_EACH_##count(COLLBENCH_ARGUMENT, ));                                   \
  }

// For a further Fortran name of a function. The last argument of these macros is the handler.
#define COLLBENCH_WRAP_FORTRAN(name, lower, count, strings, ...)                         \
  COLLBENCH_EACH_FORTRAN_SUFFIX(COLLBENCH_FORTRAN_FUNCTION, name, lower, count, strings, \
                                __VA_ARGS__)

#define COLLBENCH_WRAP_C(name, count, ...)                                                        \
  extern "C" int MPI_##name(COLLBENCH_EACH_##count(COLLBENCH_C_PARAMETER, PMPI_##name)) {         \
    return enter_from_c<"MPI_" #name, __VA_ARGS__>(COLLBENCH_EACH_##count(COLLBENCH_ARGUMENT, )); \
  }

#define COLLBENCH_WRAP_WITH_STRINGS(name, lower, count, strings, ...) \
  COLLBENCH_WRAP_C(name, count, __VA_ARGS__)                          \
  COLLBENCH_WRAP_FORTRAN(name, lower, count, strings, __VA_ARGS__)

#define COLLBENCH_WRAP(name, lower, count, ...) \
  COLLBENCH_WRAP_WITH_STRINGS(name, lower, count, 0, __VA_ARGS__)
