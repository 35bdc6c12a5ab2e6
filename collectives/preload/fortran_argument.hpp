#pragma once

#include <type_traits>

#include "collectives/trace/record/call.hpp"

#ifdef OPEN_MPI
// The common blocks whose addresses are MPI_IN_PLACE and MPI_BOTTOM in Fortran.
extern "C" [[gnu::weak]] MPI_Fint mpi_fortran_in_place_;
extern "C" [[gnu::weak]] MPI_Fint mpi_fortran_bottom_;
#endif

namespace collbench::preload {

static_assert(std::is_same_v<MPI_Fint, int>, "lists of counts are passed as they are");

// An integer or a handle. mpi_f08's handle types hold one integer, and MPICH's C handles are ints.
template <class Value>
Value from_fortran(MPI_Fint value) {
  if constexpr (std::is_same_v<Value, int>) {
    return value;
  } else if constexpr (std::is_same_v<Value, MPI_Comm>) {
    return PMPI_Comm_f2c(value);
  } else if constexpr (std::is_same_v<Value, MPI_Datatype>) {
    return PMPI_Type_f2c(value);
  } else if constexpr (std::is_same_v<Value, MPI_Op>) {
    return PMPI_Op_f2c(value);
  } else if constexpr (std::is_same_v<Value, MPI_Request>) {
    return PMPI_Request_f2c(value);
  } else {
    static_assert(std::is_same_v<Value, MPI_Message>, "this type has no conversion yet");
    return PMPI_Message_f2c(value);
  }
}

#ifdef OPEN_MPI

inline void* buffer_from_fortran(void* address) {
  if (address == nullptr || address == &mpi_fortran_bottom_) {
    return MPI_BOTTOM;
  }
  return address == &mpi_fortran_in_place_ ? MPI_IN_PLACE : address;
}

inline bool is_ignored_status(const void* address) {
  return address == MPI_F_STATUS_IGNORE || address == MPI_F_STATUSES_IGNORE;
}

#else

// MPICH's calls with a buffer reach the C functions, so they never come here.
inline void* buffer_from_fortran(void* address) {
  return address;
}

inline bool is_ignored_status(const void* address) {
  return address == MPI_F08_STATUS_IGNORE || address == MPI_F08_STATUSES_IGNORE;
}

#endif

// One argument of a Fortran call. It converts to the type of the parameter that it is given to.
class FortranArgument {
 public:
  explicit FortranArgument(void*& address) : address_{address} {}

  template <class Parameter>
  operator Parameter() const {
    auto* const integers = static_cast<MPI_Fint*>(address_);
    if constexpr (std::is_same_v<Parameter, trace::Unused>) {
      return {};
    } else if constexpr (std::is_same_v<Parameter, void*> ||
                         std::is_same_v<Parameter, const void*>) {
      return buffer_from_fortran(address_);
    } else if constexpr (std::is_same_v<Parameter, const int*>) {
      return integers;
    } else if constexpr (std::is_same_v<Parameter, trace::Indices>) {
      return {integers, 1};
    } else if constexpr (std::is_same_v<Parameter, trace::Statuses>) {
      return {address_, is_ignored_status(address_)};
    } else if constexpr (requires { typename Parameter::Element; }) {
      return {integers, from_fortran<typename Parameter::Element>};
    } else {
      return from_fortran<Parameter>(*integers);
    }
  }

 private:
  void*& address_;
};

// In mpi_f08 the argument is optional.
inline void set_fortran_error(MPI_Fint* error, int code) {
  if (error != nullptr) {
    *error = code;
  }
}

}  // namespace collbench::preload
