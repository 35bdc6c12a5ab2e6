#pragma once

#include <mpi.h>

#include <cstring>

// A program's MPI call as the recorder sees it, the same from C and from Fortran. The lists refer
// to the program's own memory, so they show what the call has written once it is made.
namespace collbench::trace {

// A call that is yet to be made, with the program's arguments.
class PendingCall {
 public:
  template <class Make>
  PendingCall(const char* name, const Make& make)
      : name_{name}, make_{&make}, invoke_{[](const void* function) {
          return (*static_cast<const Make*>(function))();
        }} {}

  const char* name() const { return name_; }
  int operator()() const { return invoke_(make_); }

 private:
  const char* name_;
  const void* make_;
  int (*invoke_)(const void*);
};

// For an argument that a recording does not need.
struct Unused {
  Unused() = default;
  Unused(const volatile void* /*argument*/) {}
  Unused(MPI_Offset /*argument*/) {}
};

// One handle that is passed by address, or an array of them.
template <class Handle>
class Handles {
 public:
  using Element = Handle;
  using FromFortran = Handle (*)(MPI_Fint);

  Handles(const Handle* handles = nullptr) : data_{handles} {}
  Handles(const MPI_Fint* handles, FromFortran convert) : data_{handles}, convert_{convert} {}

  explicit operator bool() const { return data_ != nullptr; }
  // Null if they are Fortran's.
  const Handle* from_c() const {
    return convert_ == nullptr ? static_cast<const Handle*>(data_) : nullptr;
  }
  Handle operator*() const { return (*this)[0]; }
  Handle operator[](int index) const {
    return convert_ != nullptr ? convert_(static_cast<const MPI_Fint*>(data_)[index])
                               : static_cast<const Handle*>(data_)[index];
  }

 private:
  const void* data_;
  FromFortran convert_ = nullptr;
};

// Places in a list of requests, which Fortran counts from 1.
class Indices {
 public:
  Indices(const int* indices = nullptr, int first = 0) : indices_{indices}, first_{first} {}

  explicit operator bool() const { return indices_ != nullptr; }
  // From 0, or MPI_UNDEFINED.
  int operator[](int at) const {
    return indices_[at] == MPI_UNDEFINED ? MPI_UNDEFINED : indices_[at] - first_;
  }

 private:
  const int* indices_;
  int first_;
};

// The call's status argument itself, which can be replaced before the call is made. In Open MPI and
// MPICH a Fortran status has the bytes of a C one, though not its alignment.
class Statuses {
 public:
  Statuses(MPI_Status*& argument)
      : c_argument_{&argument},
        are_ignored_{argument == MPI_STATUS_IGNORE || argument == MPI_STATUSES_IGNORE} {}
  Statuses(void*& fortran_argument, bool are_ignored)
      : fortran_argument_{&fortran_argument}, are_ignored_{are_ignored} {}

  bool are_ignored() const { return are_ignored_; }

  void replace_with(MPI_Status* own) const {
    if (c_argument_ != nullptr) {
      *c_argument_ = own;
    } else {
      *fortran_argument_ = own;
    }
  }

  MPI_Status operator[](int index) const {
    const void* const first = c_argument_ != nullptr ? *c_argument_ : *fortran_argument_;
    MPI_Status status;
    std::memcpy(&status, static_cast<const char*>(first) + index * sizeof status, sizeof status);
    return status;
  }

 private:
  MPI_Status** c_argument_ = nullptr;
  void** fortran_argument_ = nullptr;
  bool are_ignored_;
};

}  // namespace collbench::trace
