// What the executor costs: `linear` bcast on 2 ranks against the same message written by hand.
#include <fmt/core.h>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/table.hpp"
#include "harness/timing/cell_sampler.hpp"

namespace collbench {
namespace {

class ByHand final : public Runnable {
 public:
  ByHand(Bytes size, const Communicator& ranks) : count_{to_count(size)}, ranks_{ranks} {}

  void run(const Call& call) override {
    MPI_Request request = MPI_REQUEST_NULL;
    if (ranks_.is_first()) {
      MPI_Isend(call.output, count_, MPI_BYTE, 1, 0, ranks_.handle(), &request);
    } else {
      MPI_Irecv(call.output, count_, MPI_BYTE, 0, 0, ranks_.handle(), &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

 private:
  int count_;
  const Communicator& ranks_;
};

Prepared by_hand(const Problem& problem, const RunContext& context,
                 const Parameters& /*parameters*/) {
  return {std::make_unique<ByHand>(problem.bytes, context.communicator)};
}

std::string compare(const Communicator& ranks) {
  const std::vector variants{select_variants({Collective::bcast}, {"linear"})[0],
                             Variant{.make = by_hand}};
  const Platform platform = nominal_platform(ranks.size());
  const Reduction unused{"", "sum"};
  SyncedClock clock{ranks};
  Sampler sampler{ranks, clock, Start::clock};
  Table table{{"size", "executor", "by hand", "ratio", "difference"}};
  for (Bytes size = 8; size <= 4 * MiB; size *= 2) {
    const CellSpec spec{.problem_at = [&](Rank) { return Problem{.ranks = 2, .bytes = size}; },
                        .stopping = {.samples = 480}};
    const Outcome outcome = sample_cell(spec, variants, {ranks, platform}, unused, sampler);
    for (const Measurement& measurement : outcome.measurements) {
      if (!measurement.is_ok()) {
        throw std::runtime_error(measurement.reason);
      }
    }
    const double ours = outcome.measurements[0].median_us();
    const double hand = outcome.measurements[1].median_us();
    table.add({format_bytes(size), format_time(from_us(ours)), format_time(from_us(hand)),
               fmt::format("{:.3f}", ours / hand), format_time(from_us(ours - hand))});
  }
  return table.text();
}

}  // namespace
}  // namespace collbench

int main() {
  using namespace collbench;
  const Session session{/*is_watched=*/false};
  const auto ranks = Communicator::duplicate(MPI_COMM_WORLD);
  const bool is_pair = ranks.size() == 2;
  const std::string text = is_pair ? compare(ranks) : "start this with mpirun -np 2\n";
  if (ranks.is_first()) {
    fmt::print(is_pair ? stdout : stderr, "{}", text);
  }
  return is_pair ? 0 : 2;
}
