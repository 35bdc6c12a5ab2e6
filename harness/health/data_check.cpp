#include "harness/health/data_check.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "collectives/base/random.hpp"
#include "collectives/runtime/native/native.hpp"
#include "harness/validation/workload.hpp"

namespace collbench {
namespace {

// Under and over the usual eager limits.
constexpr std::array<Bytes, 3> checked_sizes{64, 4 * KiB, 72 * KiB};

struct DataTransfer {
  Rank from;
  Rank to;
};

// Programs call MPI by the first names, which a preloaded tool may take over.
struct EntryPoints {
  decltype(&PMPI_Isend) send;
  decltype(&PMPI_Irecv) receive;
  decltype(&PMPI_Waitall) wait;
};

std::vector<std::uint64_t> words_of(Rank from, Rank to, Bytes size) {
  Random random{static_cast<std::uint64_t>(from), static_cast<std::uint64_t>(to + size)};
  std::vector<std::uint64_t> words(size / sizeof(std::uint64_t));
  std::ranges::generate(words, [&] { return random.next(); });
  return words;
}

// Whether what came from `from` is intact.
bool exchange_known_bytes(const Communicator& ranks, Rank from, Rank to, Bytes size,
                          EntryPoints calls) {
  const std::vector<std::uint64_t> sent = words_of(ranks.rank(), to, size);
  std::vector<std::uint64_t> received(sent.size());
  std::array<MPI_Request, 2> requests{};
  const int count = to_count(size);
  check_mpi(calls.receive(received.data(), count, MPI_BYTE, from, 0, ranks.handle(), &requests[0]));
  check_mpi(calls.send(sent.data(), count, MPI_BYTE, to, 0, ranks.handle(), &requests[1]));
  check_mpi(calls.wait(2, requests.data(), MPI_STATUSES_IGNORE));
  return received == words_of(from, ranks.rank(), size);
}

Finding wrong_data(std::vector<Rank> ranks, std::ptrdiff_t count, const char* predicate,
                   const char* unit) {
  return {Fault::wrong_data, std::move(ranks), static_cast<double>(count), 0, unit, predicate};
}

// The rank that is at an end of most damaged messages explains them, and so on for the rest.
Findings blame_ends(std::vector<DataTransfer> damaged, int ranks) {
  Findings findings;
  while (!damaged.empty()) {
    std::vector<std::ptrdiff_t> counts(ranks);
    for (const auto [from, to] : damaged) {
      ++counts[from];
      ++counts[to];
    }
    const std::ptrdiff_t most = std::ranges::max(counts);
    std::vector<Rank> blamed;
    for (Rank rank = 0; rank < ranks; ++rank) {
      if (counts[rank] == most) {
        blamed.push_back(rank);
      }
    }
    const std::size_t explained = std::erase_if(damaged, [&](const DataTransfer& transfer) {
      return counts[transfer.from] == most || counts[transfer.to] == most;
    });
    findings.push_back(wrong_data(blamed, static_cast<std::ptrdiff_t>(explained),
                                  "sent or received wrong data in", "messages"));
  }
  return findings;
}

Findings check_collective_data(const Communicator& ranks) {
  const Reduction sum{"int", "sum"};
  int wrong_calls = 0;
  for (const Collective collective :
       {Collective::bcast, Collective::reduce, Collective::allreduce, Collective::gather}) {
    for (const Bytes size : {checked_sizes[0], checked_sizes[1]}) {
      const Problem problem{.collective = collective,
                            .ranks = ranks.size(),
                            .bytes = size,
                            .element_size = combines(collective) ? sum.element_size() : 1};
      Workload workload{problem, ranks.rank(), sum};
      workload.refill();
      make_native(problem, ranks)->run(workload.call());
      wrong_calls += workload.find_fault().empty() ? 0 : 1;
    }
  }
  const std::vector<int> counts = ranks.allgather(wrong_calls);
  std::vector<Rank> affected;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    if (counts[rank] > 0) {
      affected.push_back(rank);
    }
  }
  if (affected.empty()) {
    return {};
  }
  return {wrong_data(affected, std::ranges::max(counts), "got wrong results from", "collectives")};
}

}  // namespace

Findings check_data(const Communicator& ranks, const Placement& placement) {
  const int size = ranks.size();
  // Each rank has several partners, so that a fault has one end in common.
  const int next_node = placement.nodes() > 1 ? placement.leaders[1] : 1;
  std::set<int> shifts{1 % size, 2 % size, next_node % size, size / 2};
  shifts.erase(0);
  std::vector<DataTransfer> damaged;
  for (const int shift : shifts) {
    const Rank from = (ranks.rank() + size - shift) % size;
    for (const EntryPoints calls :
         {EntryPoints{MPI_Isend, MPI_Irecv, MPI_Waitall}, {PMPI_Isend, PMPI_Irecv, PMPI_Waitall}}) {
      for (const Bytes bytes : checked_sizes) {
        if (!exchange_known_bytes(ranks, from, (ranks.rank() + shift) % size, bytes, calls)) {
          damaged.push_back({from, ranks.rank()});
        }
      }
    }
  }
  const Findings findings = blame_ends(ranks.allgatherv(damaged), size);
  return findings.empty() ? check_collective_data(ranks) : findings;
}

}  // namespace collbench
