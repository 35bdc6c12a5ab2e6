#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace application {

// PMPI_X always reaches the library; MPI_X reaches the preload, if there is one.
enum class EntryPoint { library, preload };

// One collective on doubles, with root 0, its buffers, and the results it must give.
class Exchange {
 public:
  Exchange(const std::string& collective, std::int64_t bytes, MPI_Comm comm);

  // New values each time, so a call that does nothing is caught and nothing is sent from cache.
  void refill();
  void call(EntryPoint entry_point);
  bool is_right() const;

 private:
  enum class Kind { bcast, gather, gatherv, reduce, allreduce, alltoallv };

  struct Blocks {
    std::vector<int> counts;
    std::vector<int> starts;
    int total = 0;

    void add(int count);
  };

  int count_between(int from, int to) const;
  double value(int from, int to, int index) const;

  Kind kind_;
  int count_;
  MPI_Comm comm_;
  int rank_ = 0;
  int ranks_ = 0;
  int round_ = 0;
  Blocks sent_;
  Blocks received_;
  std::vector<double> input_;
  std::vector<double> output_;
};

}  // namespace application
