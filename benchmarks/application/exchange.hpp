#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>

#include "calls.hpp"

namespace application {

// PMPI_X always reaches the library; MPI_X reaches the preload, if there is one.
enum class EntryPoint { library, preload };

// One collective on doubles, with root 0, its buffers, and the results it must give.
class Exchange {
 public:
  Exchange(const std::string& collective, std::int64_t bytes, MPI_Comm comm);

  // New values each time, so a call that does nothing is caught and nothing is sent from cache.
  void refill();
  void call(EntryPoint entry_point) { spec_.call(entry_point == EntryPoint::library, buffers_); }
  bool is_right() const;

 private:
  int count_between(int from, int to) const;
  double value(int from, int to, int index) const;

  const CallSpec& spec_;
  int rank_ = 0;
  int ranks_ = 0;
  int round_ = 0;
  Buffers buffers_;
};

}  // namespace application
